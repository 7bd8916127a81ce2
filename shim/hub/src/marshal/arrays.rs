//! Arrays of handles and constants. The inner side always gets a copy.

use crate::dispatch::{Codec, Encoded, Value};
use crate::objects::datatypes::is_absent;
use crate::prelude::*;
use std::mem::MaybeUninit;
use std::slice;

/// Arrays up to this long are converted on the stack.
const INLINE: usize = 128;

/// Runs `step` for each index, `N` at a time, which divides the cost of the loop itself.
#[inline(always)]
pub fn unrolled<const N: usize>(length: usize, mut step: impl FnMut(usize)) {
    for chunk in 0..length / N {
        (0..N).for_each(|offset| step(N * chunk + offset));
    }
    (length / N * N..length).for_each(step);
}

/// Room for one converted array.
pub struct Scratch<T> {
    inline: Inline<T>,
    heap: Option<Box<[MaybeUninit<T>]>>,
    outlives_call: bool,
}

impl<T> Scratch<T> {
    #[inline(always)]
    pub fn new() -> Self {
        Self { inline: [const { MaybeUninit::uninit() }; INLINE], heap: None, outlives_call: false }
    }

    #[inline(always)]
    pub fn lasting() -> Self {
        Self { outlives_call: true, ..Self::new() }
    }

    /// All of it must have been written.
    pub unsafe fn into_heap(self) -> Vec<T> {
        self.heap.map_or(Vec::new(), |all| all.assume_init().into_vec())
    }

    #[inline(always)]
    pub(super) fn take(&mut self, length: usize) -> &mut [MaybeUninit<T>] {
        if length <= INLINE && !self.outlives_call {
            return &mut self.inline[..length];
        }
        cold_path();
        self.heap.insert(Box::new_uninit_slice(length))
    }

    #[inline(always)]
    pub(super) fn filled(&mut self, length: usize, value: T) -> &mut [T]
    where
        T: Copy,
    {
        let room = self.take(length);
        room.fill(MaybeUninit::new(value));
        // SAFETY: every element has just been written.
        unsafe { slice::from_raw_parts_mut(room.as_mut_ptr().cast(), length) }
    }
}

/// `length` is `None` for an array that is ignored.
pub unsafe fn input_array<O: Codec, I: Codec, V: Value>(
    outer: *const Encoded<O, V>,
    length: Option<usize>,
    storage: &mut Scratch<Encoded<I, V>>,
) -> *const Encoded<I, V> {
    let Some(length) = length.filter(|_| !outer.is_null()) else { return null() };
    let inner = storage.take(length).as_mut_ptr().cast::<Encoded<I, V>>();
    unrolled::<4>(length, |index| inner.add(index).write((*outer.add(index)).convert()));
    inner
}

/// Some libraries read the datatypes that the standard tells them to ignore, so those get bytes.
#[inline(always)]
pub unsafe fn datatypes<O: Codec, I: Codec>(
    outer: *const Encoded<O, Datatype>,
    length: usize,
    significant: bool,
    storage: &mut Scratch<Encoded<I, Datatype>>,
) -> Option<*const Encoded<I, Datatype>> {
    if significant && outer.is_null() {
        return Some(null());
    }
    // In a nonblocking call, Open MPI 4.1 reads one for each neighbour, where those are more than the ranks.
    let (given, least) =
        (if significant { length } else { 0 }, if storage.outlives_call { 32 } else { 0 });
    let inner = storage.take(length.max(least));
    inner[given..].fill(MaybeUninit::new(Encoded::encode(MPI_BYTE)));
    // Most arrays repeat one datatype.
    let word = |index: usize| (*outer.add(index)).0.widen();
    if given > 1
        && word(1) == word(0)
        && (1..given).fold(0, |bits, index| bits | (word(index) ^ word(0))) == 0
    {
        inner[..given].fill(MaybeUninit::new((*outer).cross()?));
        return Some(inner.as_ptr().cast());
    }
    let (inner, mut all_cross) = (inner.as_mut_ptr().cast::<Encoded<I, Datatype>>(), true);
    unrolled::<4>(given, |index| match (*outer.add(index)).cross() {
        Some(crossed) => inner.add(index).write(crossed),
        None => all_cross = false,
    });
    all_cross.then_some(inner)
}

#[cold]
pub unsafe fn absent_among<O: Codec>(
    outer: *const Encoded<O, Datatype>,
    length: usize,
) -> Encoded<O, Datatype> {
    (0..length).map(|index| *outer.add(index)).find(|it| is_absent(it.decode())).unwrap_or(*outer)
}

pub type Inline<T> = [MaybeUninit<T>; INLINE];

/// Says whether all fit. Without a branch, this loop is vectorised.
#[inline(always)]
pub(super) fn narrow_into(room: &mut [MaybeUninit<c_int>], wide: &[impl Number]) -> bool {
    let all = room.iter_mut().zip(wide).fold(0, |all, (narrow, wide)| {
        narrow.write(wide.wide() as c_int);
        all | wide.wide()
    });
    all >> 31 == 0
}

/// Large counts as `int`, if they are few and all fit.
#[inline(always)]
pub unsafe fn narrowed<N: Number>(
    wide: *const N,
    length: usize,
    room: &mut Inline<c_int>,
) -> Option<*const c_int> {
    let wide = if length == 0 { &[] } else { slice::from_raw_parts(wide.as_ref()?, length) };
    narrow_into(room.get_mut(..length)?, wide).then_some(room.as_ptr().cast())
}

pub struct OutputArray<O: Codec, I: Codec, V: Value> {
    outer: *mut Encoded<O, V>,
    inner: *mut Encoded<I, V>,
    length: usize,
}

impl<O: Codec, I: Codec, V: Value> OutputArray<O, I, V> {
    /// `length` is `None` for a spawn's error codes away from the root, which alone knows how many there
    /// are. The backend writes those in place, since success is 0 in every ABI.
    pub fn new(
        outer: *mut Encoded<O, V>,
        length: Option<usize>,
        storage: &mut Scratch<Encoded<I, V>>,
    ) -> Self {
        match length.filter(|_| !outer.is_null()) {
            Some(length) => Self {
                outer,
                inner: storage.filled(length, Encoded::UNWRITTEN).as_mut_ptr(),
                length,
            },
            None => Self { outer, inner: outer.cast(), length: 0 },
        }
    }

    pub fn inner(&self) -> *mut Encoded<I, V> {
        self.inner
    }

    pub unsafe fn finish(&self) {
        unrolled::<2>(self.length, |index| {
            let element = *self.inner.add(index);
            if element.0 != Word::UNWRITTEN {
                *self.outer.add(index) = Encoded::new(element.decode().adopt::<O>());
            }
        });
    }
}

pub struct Requests<O: Codec, I: Codec> {
    outer: *mut Encoded<O, Request>,
    inner: *mut Encoded<I, Request>,
    length: usize,
}

impl<O: Codec, I: Codec> Requests<O, I> {
    /// Gives `None` if the backend would meet a request that the hub emulates.
    #[inline(always)]
    pub unsafe fn new(
        outer: *const Encoded<O, Request>,
        length: usize,
        storage: &mut Scratch<Encoded<I, Request>>,
    ) -> Option<Self> {
        let outer = outer.cast_mut();
        if outer.is_null() || O::Abi::IS_STANDARD && !I::IS_BACKEND {
            return Some(Self { outer, inner: outer.cast(), length: 0 });
        }
        // Few arrays mix the hub's requests with the backend's, so a look at the first can save a long pass.
        if I::IS_BACKEND && length > INLINE && (*outer).decode().is_emulated() {
            return None;
        }
        let (given, inner) = (slice::from_raw_parts(outer, length), storage.take(length));
        // Without a branch, this loop is vectorised.
        let mut doubts = 0;
        for (element, given) in inner.iter_mut().zip(given).filter(|_| I::IS_BACKEND) {
            let (backends, doubt) = O::guess_request::<I::Abi>(given.0.widen());
            element.write(Encoded::new(Word::truncate(backends)));
            doubts |= doubt;
        }
        if doubts < 0 || !I::IS_BACKEND {
            for (element, given) in inner.iter_mut().zip(given) {
                let request = given.decode();
                if I::IS_BACKEND && request.is_emulated() {
                    return None;
                }
                element.write(Encoded::encode(request));
            }
        }
        Some(Self { outer, inner: inner.as_mut_ptr().cast(), length })
    }

    #[inline(always)]
    pub fn inner(&self) -> *mut Encoded<I, Request> {
        self.inner
    }

    /// Open MPI may replace a persistent request when it starts it, so any may have changed.
    #[inline(always)]
    pub unsafe fn finish(self) {
        if self.length == 0 {
            return;
        }
        // The caller has filled this array, and it can be no other argument.
        let (outer, inner) = (
            slice::from_raw_parts_mut(self.outer, self.length),
            slice::from_raw_parts(self.inner, self.length),
        );
        let null = Encoded::<I, Request>::encode(MPI_REQUEST_NULL).0;
        let zero = <I::Abi as Abi>::Handle::truncate(0);
        // Most calls end all of their requests, or change none. The tests for that are vectorised.
        let change = |(outer, inner): (&Encoded<O, Request>, &Encoded<I, Request>)| {
            inner.0 ^ Word::truncate(O::guess_request::<I::Abi>(outer.0.widen()).0)
        };
        if inner[0].0 != null {
            if I::IS_BACKEND
                && outer.iter().zip(inner).map(change).fold(zero, |bits, it| bits | it) == zero
            {
                return;
            }
        } else if inner.iter().fold(zero, |bits, request| bits | (request.0 ^ null)) == zero {
            let null = Encoded::encode(MPI_REQUEST_NULL);
            return unrolled::<16>(self.length, |index| *self.outer.add(index) = null);
        }
        outer.iter_mut().zip(inner).for_each(|(outer, &inner)| *outer = request_out(inner));
    }

    /// For a call that has changed no other requests than these. An index is out of range if none has completed.
    #[inline(always)]
    pub unsafe fn finish_listed(self, indices: *const c_int, count: usize) {
        for index in (0..count).map(|it| *indices.add(it) as usize).filter(|&it| it < self.length) {
            *self.outer.add(index) = request_out(*self.inner.add(index));
        }
    }
}

#[inline(always)]
pub(super) fn request_out<O: Codec, I: Codec>(inner: Encoded<I, Request>) -> Encoded<O, Request> {
    match inner {
        _ if !I::IS_BACKEND => inner.convert(),
        _ if inner.0 == Encoded::<I, Request>::encode(MPI_REQUEST_NULL).0 => {
            Encoded::encode(MPI_REQUEST_NULL)
        }
        _ => Encoded::new(Word::truncate(O::adopt_request::<I::Abi>(inner.0.widen()))),
    }
}
