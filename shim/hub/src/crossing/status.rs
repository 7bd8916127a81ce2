//! Statuses. `MPI_ERROR` is the caller's own, except in an array of them.

use super::{Raw, Scratch, Value};
use crate::errors::codes;
use crate::prelude::*;
use crate::side::{Side, StatusOn, sentinel};
use std::mem::MaybeUninit;

#[inline(always)]
pub(super) fn ignore<S: Side>() -> *mut StatusOn<S> {
    sentinel::<S>(const { STANDARD.sentinel(SentinelKind::Status) }) as _
}

/// Null is no status in any ABI.
#[inline(always)]
pub fn is_ignored<S: Side>(status: *const StatusOn<S>) -> bool {
    status.addr() <= ignore::<S>().addr()
}

/// A source and a tag as one word, to test and copy both at once.
const fn envelope(source: i32, tag: i32) -> u64 {
    source as u32 as u64 | (tag as u64) << 32
}

const fn envelope_of_null_process<S: Side>() -> u64 {
    let abi = S::Abi::DESCRIPTION;
    envelope(
        abi.constants(Rank::KIND).encode(MPI_PROC_NULL.0),
        abi.constants(Tag::KIND).encode(MPI_ANY_TAG.0),
    )
}

/// Libraries leave the envelope alone where an operation does not define it.
const UNWRITTEN: u64 = envelope(i32::UNWRITTEN, -1);

/// Sets no more than the library might read, or leave alone.
#[inline(always)]
pub(super) fn mark_unwritten<S: Side>(
    room: &mut MaybeUninit<StatusOn<S>>,
    is_completion: bool,
) -> *mut StatusOn<S> {
    // SAFETY: a status is all integers, and these calls only write.
    let status = unsafe { &mut *room.as_mut_ptr() };
    if S::Abi::IS_STANDARD {
        *status = StatusOn::<S>::default();
    } else if !(is_completion && S::Abi::WRITES_WHOLE_STATUS) {
        status.set_extent(Extent::default());
    }
    status.set_envelope(UNWRITTEN);
    status
}

#[inline(always)]
pub(super) fn was_written<S: Side>(status: &StatusOn<S>) -> bool {
    status.envelope() != UNWRITTEN
}

/// Copies all but `MPI_ERROR` and what was left unwritten.
#[inline(always)]
pub fn copy_status<From: Side, To: Side>(from: &mut StatusOn<From>, to: &mut StatusOn<To>) {
    let given = from.envelope();
    if given & envelope(i32::MIN, i32::MIN) == 0 {
        to.set_envelope(given);
    } else if given == const { envelope_of_null_process::<From>() } {
        to.set_envelope(const { envelope_of_null_process::<To>() });
    } else if given != UNWRITTEN {
        std::hint::cold_path();
        (*to.source(), *to.tag()) =
            (Rank::cross::<From, To>(*from.source()), Tag::cross::<From, To>(*from.tag()));
        // Only the empty status defines this field.
        if *from.source() == MPI_ANY_SOURCE.encode::<From>()
            && From::extent(from) == Extent::default()
        {
            *to.error() = 0;
        }
    }
    To::set_extent(to, From::extent(from));
}

/// A status that the caller has filled, for an accessor.
pub struct GivenStatus<O: Side, I: Side> {
    outer: *mut StatusOn<O>,
    inner: Option<StatusOn<I>>,
}

impl<O: Side, I: Side> GivenStatus<O, I> {
    #[inline(always)]
    pub unsafe fn new(outer: *const StatusOn<O>) -> Self {
        // Accessors use only the private part, and the rest may be uninitialised.
        let inner = (!is_ignored::<O>(outer)).then(|| {
            let mut inner = StatusOn::<I>::default();
            I::set_extent(&mut inner, O::extent(&*outer));
            inner
        });
        Self { outer: outer.cast_mut(), inner }
    }

    #[inline(always)]
    pub fn inner(&mut self) -> *mut StatusOn<I> {
        self.inner.as_mut().map_or(null_mut(), |inner| inner)
    }

    pub unsafe fn finish(self) {
        if let Some(inner) = &self.inner {
            O::set_extent(&mut *self.outer, I::extent(inner));
        }
    }
}

pub struct NewStatuses<O: Side, I: Side> {
    outer: *mut StatusOn<O>,
    inner: *mut StatusOn<I>,
}

impl<O: Side, I: Side> NewStatuses<O, I> {
    #[inline(always)]
    pub fn new(outer: *mut StatusOn<O>, length: usize, storage: &mut Scratch<StatusOn<I>>) -> Self {
        if is_ignored::<O>(outer) {
            return Self { outer, inner: ignore::<I>() };
        }
        let rooms = storage.take(length);
        for room in rooms.iter_mut().filter(|_| !I::Abi::WRITES_WHOLE_STATUS) {
            mark_unwritten::<I>(room, true);
        }
        let inner = rooms.as_mut_ptr().cast();
        Self { outer, inner }
    }

    #[inline(always)]
    pub fn inner(&self) -> *mut StatusOn<I> {
        self.inner
    }

    #[inline(always)]
    pub unsafe fn finish(
        self,
        code: Raw<I, Code>,
        is_filled: impl FnOnce() -> bool,
        filled: impl FnOnce() -> usize,
    ) {
        if is_ignored::<O>(self.outer) {
            return;
        }
        if code.is_success() {
            let copy = |index| {
                let outer = &mut *self.outer.add(index);
                copy_status::<I, O>(&mut *self.inner.add(index), outer);
                if O::Abi::CLEARS_STATUS_ERRORS {
                    *outer.error() = 0;
                }
            };
            let length = if is_filled() { filled() } else { 0 };
            // Two at a time halves the cost of the loop itself.
            (0..length / 2).for_each(|pair| [2 * pair, 2 * pair + 1].into_iter().for_each(copy));
            (length & !1..length).for_each(copy);
        } else if is_in_status(code) {
            self.finish_with_errors(filled());
        }
    }

    #[cold]
    #[inline(never)]
    unsafe fn finish_with_errors(self, filled: usize) {
        for index in 0..filled {
            let (inner, outer) = (&mut *self.inner.add(index), &mut *self.outer.add(index));
            if Code::decode::<I>(*inner.error()) != MPI_ERR_PENDING {
                copy_status::<I, O>(inner, outer);
            }
            *outer.error() = Code::cross::<I, O>(*inner.error());
        }
    }
}

#[cold]
#[inline(never)]
fn is_in_status<I: Side>(code: Raw<I, Code>) -> bool {
    codes::class_of(code.decode()) == Some(MPI_ERR_IN_STATUS)
}
