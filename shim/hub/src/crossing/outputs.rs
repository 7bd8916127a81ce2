//! Single values that the inner side writes. Only what it has written is converted.

use super::{Raw, Value};
use crate::prelude::*;
use crate::side::Side;

/// The handle that `place` holds, without making the caller's mistake a crash.
#[inline(always)]
pub unsafe fn peek<O: Side, H: Handle + Value>(place: *const Raw<O, H>) -> H {
    place.as_ref().map_or(H::new(0), |raw| raw.decode())
}

pub struct Output<O: Side, I: Side, V: Value> {
    outer: *mut Raw<O, V>,
    inner: Raw<I, V>,
}

impl<O: Side, I: Side, V: Value> Output<O, I, V> {
    #[inline(always)]
    pub fn new(outer: *mut Raw<O, V>) -> Self {
        Self { outer, inner: Raw::UNWRITTEN }
    }

    #[inline(always)]
    pub fn inner(&mut self) -> *mut Raw<I, V> {
        if self.outer.is_null() { null_mut() } else { &raw mut self.inner }
    }

    #[inline(always)]
    pub unsafe fn finish(self, adjust: impl FnOnce(V) -> V) {
        if self.inner.0 != Word::UNWRITTEN {
            *self.outer = Raw::new(adjust(self.inner.decode()).adopt::<O>());
        }
    }
}

/// An argument that the inner side reads and may replace, as a free replaces a handle by null.
pub struct Updated<O: Side, I: Side, V: Value> {
    outer: *mut Raw<O, V>,
    given: Raw<I, V>,
    inner: Raw<I, V>,
}

impl<O: Side, I: Side, V: Value> Updated<O, I, V> {
    #[inline(always)]
    pub unsafe fn new(outer: *mut Raw<O, V>) -> Self {
        let given = (*outer).cross();
        Self { outer, given, inner: given }
    }

    #[inline(always)]
    pub fn inner(&mut self) -> *mut Raw<I, V> {
        &raw mut self.inner
    }

    #[inline(always)]
    pub unsafe fn finish(self) {
        if self.inner.0 != self.given.0 {
            let replaced = self.outer.replace(Raw::new(self.inner.decode().adopt::<O>()));
            V::release::<O>(replaced.0);
        }
    }
}
