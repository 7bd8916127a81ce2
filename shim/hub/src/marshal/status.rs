//! Statuses. `MPI_ERROR` is the caller's own, except in an array of them.

use super::Scratch;
use super::arrays::unrolled;
use crate::dispatch::{
    Codec, Encoded, StatusOf, StatusOn, UNWRITTEN_ENVELOPE, Value, copy_status, sentinel,
};
use crate::errors::codes;
use crate::prelude::*;
use std::mem::MaybeUninit;

#[inline(always)]
fn ignore<S: Codec>() -> *mut StatusOn<S> {
    sentinel::<S>(const { STANDARD.sentinel(SentinelKind::Status) }) as _
}

/// Null is no status in any ABI.
#[inline(always)]
pub fn is_ignored<S: Codec>(status: *const StatusOn<S>) -> bool {
    status.addr() <= ignore::<S>().addr()
}

/// Sets no more than the library might read, or leave alone.
#[inline(always)]
fn mark_unwritten<S: Codec>(room: &mut MaybeUninit<StatusOn<S>>, of: StatusOf) -> *mut StatusOn<S> {
    let status = room.as_mut_ptr();
    let is_completion = !matches!(of, StatusOf::Probe | StatusOf::Other);
    // SAFETY: these only write.
    unsafe {
        if S::Abi::IS_STANDARD {
            *status = StatusOn::<S>::default();
        } else if !(is_completion && S::Abi::WRITES_WHOLE_STATUS) {
            StatusFields::set_payload(status, Payload::default());
        }
        if of != StatusOf::Receive || S::CAN_FAIL {
            StatusFields::envelope(status).cast::<u64>().write_unaligned(UNWRITTEN_ENVELOPE);
        }
    }
    status
}

#[inline(always)]
unsafe fn was_written<S: Codec>(status: *const StatusOn<S>) -> bool {
    StatusFields::envelope(status).cast::<u64>().read_unaligned() != UNWRITTEN_ENVELOPE
}

type Room<I> = MaybeUninit<StatusOn<I>>;

#[inline(always)]
pub fn new_status<O: Codec, I: Codec>(
    room: &mut Room<I>,
    outer: *mut StatusOn<O>,
    of: StatusOf,
) -> *mut StatusOn<I> {
    if is_ignored::<O>(outer) { ignore::<I>() } else { mark_unwritten::<I>(room, of) }
}

#[inline(always)]
pub unsafe fn take_status<O: Codec, I: Codec>(
    room: &mut Room<I>,
    outer: *mut StatusOn<O>,
    of: StatusOf,
) {
    if !is_ignored::<O>(outer) {
        copy_status::<I, O>(room.as_ptr(), outer, of);
    }
}

/// A call that fails may fill the status all the same, as a truncated receive does.
#[inline(always)]
pub unsafe fn salvage_status<O: Codec, I: Codec>(room: &mut Room<I>, outer: *mut StatusOn<O>) {
    if !is_ignored::<O>(outer) && was_written::<I>(room.as_ptr()) {
        copy_status::<I, O>(room.as_ptr(), outer, StatusOf::Other);
    }
}

/// A status that the caller has filled, for an accessor.
pub struct GivenStatus<I: Codec>(StatusOn<I>);

impl<I: Codec> GivenStatus<I> {
    #[inline(always)]
    pub unsafe fn new<O: Codec>(outer: *const StatusOn<O>) -> Self {
        // Accessors use only the private part, and the rest may be uninitialised.
        let mut inner = StatusOn::<I>::default();
        if !is_ignored::<O>(outer) {
            I::set_payload(&mut inner, O::payload(outer));
        }
        Self(inner)
    }

    #[inline(always)]
    pub fn inner<O: Codec>(&mut self, outer: *const StatusOn<O>) -> *mut StatusOn<I> {
        if is_ignored::<O>(outer) { null_mut() } else { &raw mut self.0 }
    }

    pub unsafe fn finish<O: Codec>(&self, outer: *mut StatusOn<O>) {
        if !is_ignored::<O>(outer) {
            O::set_payload(outer, I::payload(&self.0));
        }
    }
}

pub struct NewStatuses<O: Codec, I: Codec> {
    outer: *mut StatusOn<O>,
    inner: *mut StatusOn<I>,
}

impl<O: Codec, I: Codec> NewStatuses<O, I> {
    #[inline(always)]
    pub unsafe fn new(
        outer: *mut StatusOn<O>,
        length: usize,
        storage: &mut Scratch<StatusOn<I>>,
    ) -> Self {
        if is_ignored::<O>(outer) {
            return Self { outer, inner: ignore::<I>() };
        }
        let rooms = storage.take(length);
        if !I::Abi::WRITES_WHOLE_STATUS {
            unrolled::<8>(length, |index| {
                _ = mark_unwritten::<I>(&mut *rooms.as_mut_ptr().add(index), StatusOf::Array)
            });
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
        code: Encoded<I, Code>,
        is_filled: impl FnOnce() -> bool,
        filled: impl FnOnce() -> usize,
    ) {
        if is_ignored::<O>(self.outer) {
            return;
        }
        if code.is_success() {
            let copy = |index| {
                let outer = self.outer.add(index);
                copy_status::<I, O>(self.inner.add(index), outer, StatusOf::Array);
                if O::Abi::CLEARS_STATUS_ERRORS {
                    *StatusFields::error(outer) = 0;
                }
            };
            unrolled::<8>(if is_filled() { filled() } else { 0 }, copy);
        } else if is_in_status(code) {
            self.finish_with_errors(filled());
        }
    }

    #[cold]
    #[inline(never)]
    unsafe fn finish_with_errors(self, filled: usize) {
        for index in 0..filled {
            let (inner, outer) = (self.inner.add(index), self.outer.add(index));
            if Code::decode::<I>(*StatusFields::error(inner)) != MPI_ERR_PENDING {
                copy_status::<I, O>(inner, outer, StatusOf::Other);
            }
            *StatusFields::error(outer) = Code::convert::<I, O>(*StatusFields::error(inner));
        }
    }
}

#[cold]
#[inline(never)]
fn is_in_status<I: Codec>(code: Encoded<I, Code>) -> bool {
    codes::class_of(code.decode()) == Some(MPI_ERR_IN_STATUS)
}
