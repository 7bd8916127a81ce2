//! Single values that the inner side writes. Only what it has written is converted.

use crate::dispatch::{Codec, Encoded, Value};
use crate::prelude::*;

/// The handle that `place` holds, without making the caller's mistake a crash.
#[inline(always)]
pub unsafe fn peek<O: Codec, H: Handle + Value>(place: *const Encoded<O, H>) -> H {
    place.as_ref().map_or(H::new(0), |raw| raw.decode())
}

pub struct Output<O: Codec, I: Codec, V: Value> {
    outer: *mut Encoded<O, V>,
    inner: Encoded<I, V>,
}

impl<O: Codec, I: Codec, V: Value> Output<O, I, V> {
    #[inline(always)]
    pub fn new(outer: *mut Encoded<O, V>) -> Self {
        Self { outer, inner: Encoded::UNWRITTEN }
    }

    #[inline(always)]
    pub fn inner(&mut self) -> *mut Encoded<I, V> {
        if self.outer.is_null() { null_mut() } else { &raw mut self.inner }
    }

    #[inline(always)]
    pub unsafe fn finish(self, adjust: impl FnOnce(V) -> V) {
        if self.inner.0 != Word::UNWRITTEN {
            *self.outer = Encoded::new(adjust(self.inner.decode()).adopt::<O>());
        }
    }
}

/// An argument that the inner side reads and may replace, as a free replaces a handle by null.
pub struct Updated<O: Codec, I: Codec, V: Value> {
    outer: *mut Encoded<O, V>,
    given: Encoded<I, V>,
    inner: Encoded<I, V>,
}

impl<O: Codec, I: Codec, V: Value> Updated<O, I, V> {
    #[inline(always)]
    pub unsafe fn new(outer: *mut Encoded<O, V>) -> Self {
        let given = (*outer).convert();
        Self { outer, given, inner: given }
    }

    #[inline(always)]
    pub fn inner(&mut self) -> *mut Encoded<I, V> {
        &raw mut self.inner
    }

    #[inline(always)]
    pub unsafe fn finish(self) {
        if self.inner.0 != self.given.0 {
            let replaced = self.outer.replace(Encoded::new(self.inner.decode().adopt::<O>()));
            V::release::<O>(replaced.0);
        }
    }
}
