//! Arrays of handles and constants. The inner side always gets a copy.

use crate::dispatch::{Codec, Encoded, Value};
use crate::objects::datatypes::absence;
use crate::prelude::*;
use std::mem::MaybeUninit;
use std::slice;

/// Arrays up to this long are converted on the stack.
const INLINE: usize = 128;

/// Room for one converted array.
pub struct Scratch<T> {
    inline: [MaybeUninit<T>; INLINE],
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
        std::hint::cold_path();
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
    let inner = storage.take(length);
    for (index, element) in inner.iter_mut().enumerate() {
        element.write((*outer.add(index)).convert());
    }
    inner.as_ptr().cast()
}

/// Some libraries read the datatypes that the standard tells them to ignore, so those get bytes.
pub unsafe fn datatypes<O: Codec, I: Codec>(
    outer: *const Encoded<O, Datatype>,
    length: Option<usize>,
    significant: bool,
    storage: &mut Scratch<Encoded<I, Datatype>>,
) -> Result<*const Encoded<I, Datatype>> {
    if significant && outer.is_null() {
        return Ok(null());
    }
    // In a nonblocking call, Open MPI 4.1 reads one for each neighbour, where those are more than the ranks.
    let (length, least) = (length.unwrap_or(0), if storage.outlives_call { 32 } else { 0 });
    let inner = storage.filled(length.max(least), Encoded::encode(MPI_BYTE));
    for (index, element) in inner[..length].iter_mut().enumerate().filter(|_| significant) {
        let datatype = (*outer.add(index)).decode();
        *element = Encoded::encode_if_present(datatype).ok_or_else(|| absence(datatype))?;
    }
    Ok(inner.as_ptr())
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

    pub unsafe fn finish(self) {
        for index in 0..self.length {
            let element = *self.inner.add(index);
            if element.0 != Word::UNWRITTEN {
                *self.outer.add(index) = Encoded::new(element.decode().adopt::<O>());
            }
        }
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
        if outer.is_null() {
            return Some(Self { outer, inner: null_mut(), length: 0 });
        }
        let (given, inner) = (slice::from_raw_parts(outer, length), storage.take(length));
        // Without a branch, this loop is vectorised.
        let mut doubts = 0;
        for (element, given) in inner.iter_mut().zip(given) {
            let (backends, doubt) = O::guess_request(given.0.widen());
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

    /// Open MPI may replace a persistent request when it starts it, so all are written back.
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
        if inner.iter().fold(zero, |bits, request| bits | (request.0 ^ null)).widen() == 0 {
            return outer.fill(Encoded::encode(MPI_REQUEST_NULL));
        }
        outer.iter_mut().zip(inner).for_each(|(outer, &inner)| *outer = request_out(inner));
    }

    /// `index` is `None` after a failure, and out of range if no request has completed.
    #[inline(always)]
    pub unsafe fn finish_one(self, index: Option<c_int>) {
        match index.map(|index| index as usize) {
            Some(index) if index < self.length => {
                *self.outer.add(index) = request_out(*self.inner.add(index))
            }
            Some(_) => {}
            None => self.finish(),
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
        _ => Encoded::new(Word::truncate(O::adopt_user(HandleKind::Request, inner.0.widen()))),
    }
}
