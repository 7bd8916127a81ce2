//! Statuses. `MPI_ERROR` is the caller's own, except after `MPI_ERR_IN_STATUS`.

use super::{Raw, Scratch, Value};
use crate::errors::codes;
use crate::prelude::*;
use crate::side::{Side, StatusOn, sentinel};
use std::mem::MaybeUninit;

#[inline(always)]
fn ignore<S: Side>() -> *mut StatusOn<S> {
    sentinel::<S>(const { STANDARD.sentinel(SentinelKind::Status) }) as _
}

/// Null is no status in any ABI.
#[inline(always)]
fn is_ignored<S: Side>(status: *const StatusOn<S>) -> bool {
    status.addr() <= ignore::<S>().addr()
}

/// Libraries leave alone the fields that an operation does not define.
#[inline(always)]
fn unwritten<S: Side>() -> StatusOn<S> {
    let mut status = StatusOn::<S>::default();
    (*status.source(), *status.tag()) = (i32::UNWRITTEN, i32::UNWRITTEN);
    status
}

/// Copies all but `MPI_ERROR` and what was left unwritten. Only the empty status defines that field.
#[inline(always)]
pub fn copy_status<From: Side, To: Side>(from: &mut StatusOn<From>, to: &mut StatusOn<To>) {
    let (source, tag) = (*from.source(), *from.tag());
    if source | tag >= 0 {
        (*to.source(), *to.tag()) = (source, tag);
    } else {
        if source != i32::UNWRITTEN {
            *to.source() = Rank::cross::<From, To>(source);
        }
        if tag != i32::UNWRITTEN {
            *to.tag() = Tag::cross::<From, To>(tag);
        }
        if source == MPI_ANY_SOURCE.encode::<From>() && From::extent(from) == Extent::default() {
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

pub struct NewStatus<O: Side, I: Side> {
    outer: *mut StatusOn<O>,
    inner: MaybeUninit<StatusOn<I>>,
}

impl<O: Side, I: Side> NewStatus<O, I> {
    #[inline(always)]
    pub fn new(outer: *mut StatusOn<O>) -> Self {
        Self { outer, inner: MaybeUninit::uninit() }
    }

    #[inline(always)]
    pub fn inner(&mut self) -> *mut StatusOn<I> {
        if is_ignored::<O>(self.outer) { ignore::<I>() } else { self.inner.write(unwritten::<I>()) }
    }

    /// A call that fails may fill the status all the same, as a truncated receive does.
    #[inline(always)]
    pub unsafe fn finish(&mut self, is_filled: impl FnOnce() -> bool) {
        if is_ignored::<O>(self.outer) {
            return;
        }
        let inner = self.inner.assume_init_mut();
        if is_filled() || *inner.source() != i32::UNWRITTEN {
            copy_status::<I, O>(inner, &mut *self.outer);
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
        let inner = match is_ignored::<O>(outer) {
            true => ignore::<I>(),
            false => storage.filled(length, unwritten::<I>()).as_mut_ptr(),
        };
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
            for index in 0..if is_filled() { filled() } else { 0 } {
                copy_status::<I, O>(&mut *self.inner.add(index), &mut *self.outer.add(index));
            }
        } else if is_in_status(code) {
            self.finish_with_errors(filled());
        }
    }

    #[cold]
    #[inline(never)]
    unsafe fn finish_with_errors(self, filled: usize) {
        for index in 0..filled {
            let (inner, outer) = (&mut *self.inner.add(index), &mut *self.outer.add(index));
            copy_status::<I, O>(inner, outer);
            *outer.error() = Code::cross::<I, O>(*inner.error());
        }
    }
}

#[cold]
#[inline(never)]
fn is_in_status<I: Side>(code: Raw<I, Code>) -> bool {
    codes::class_of(code.decode()) == Some(MPI_ERR_IN_STATUS)
}
