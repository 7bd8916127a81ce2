//! Single values that the inner side writes. Only what it has written is converted.

use super::arrays::request_out;
use crate::dispatch::{Codec, Encoded, Value};
use crate::prelude::*;
use std::mem::MaybeUninit;

/// The handle that `place` holds, without making the caller's mistake a crash.
#[inline(always)]
pub unsafe fn peek<O: Codec, H: Handle + Value>(place: *const Encoded<O, H>) -> Encoded<O, H> {
    place.as_ref().copied().unwrap_or(Encoded::new(Word::truncate(0)))
}

/// A canonical request is the backend's, widened, so the backend can work on the caller's variable.
const fn is_in_place<O: Codec, I: Codec, V: Value>() -> bool {
    V::IS_REQUEST && I::IS_DIRECT && O::Abi::IS_STANDARD
}

pub struct Output<I: Codec, V: Value>(MaybeUninit<Encoded<I, V>>);

impl<I: Codec, V: Value> Output<I, V> {
    /// The backend makes a request exactly when the call succeeds, and never a null one.
    const IS_SURE: bool = V::IS_REQUEST && I::IS_DIRECT;

    #[inline(always)]
    pub fn new() -> Self {
        Self(if Self::IS_SURE {
            MaybeUninit::uninit()
        } else {
            MaybeUninit::new(Encoded::UNWRITTEN)
        })
    }

    #[inline(always)]
    pub unsafe fn inner<O: Codec>(
        &mut self,
        outer: *mut Encoded<O, V>,
        is_optional: bool,
    ) -> *mut Encoded<I, V> {
        if is_in_place::<O, I, V>() {
            if size_of::<Encoded<I, V>>() < size_of::<Encoded<O, V>>() {
                outer.cast::<u32>().add(1).write(0);
            }
            return outer.cast();
        }
        if is_optional && outer.is_null() { null_mut() } else { self.0.as_mut_ptr() }
    }

    #[inline(always)]
    pub unsafe fn finish<O: Codec>(
        &self,
        outer: *mut Encoded<O, V>,
        has_succeeded: bool,
        adjust: impl FnOnce(V) -> V,
    ) {
        if Self::IS_SURE {
            if has_succeeded && !is_in_place::<O, I, V>() {
                *outer = Encoded::new(Word::truncate(O::adopt_request::<I::Abi>(
                    self.0.assume_init().0.widen(),
                )));
            }
        } else if self.0.assume_init().0 != Word::UNWRITTEN {
            *outer = Encoded::new(adjust(self.0.assume_init().decode()).adopt::<O>());
        }
    }
}

/// An argument that the inner side reads and may replace, as a free replaces a handle by null.
pub struct Updated<I: Codec, V: Value>(MaybeUninit<Encoded<I, V>>);

impl<I: Codec, V: Value> Updated<I, V> {
    #[inline(always)]
    pub fn new<O: Codec>(given: Encoded<I, V>) -> Self {
        Self(if is_in_place::<O, I, V>() { MaybeUninit::uninit() } else { MaybeUninit::new(given) })
    }

    #[inline(always)]
    pub fn inner<O: Codec>(&mut self, outer: *mut Encoded<O, V>) -> *mut Encoded<I, V> {
        if is_in_place::<O, I, V>() { outer.cast() } else { self.0.as_mut_ptr() }
    }

    #[inline(always)]
    pub unsafe fn finish<O: Codec>(&self, outer: *mut Encoded<O, V>, given: Encoded<I, V>) {
        if is_in_place::<O, I, V>() {
            if (*outer.cast::<Encoded<I, Request>>()).0
                == Encoded::<I, _>::encode(MPI_REQUEST_NULL).0
            {
                *outer.cast() = MPI_REQUEST_NULL;
            }
        } else if V::IS_REQUEST && I::IS_DIRECT {
            *outer.cast() = request_out::<O, I>(*self.0.as_ptr().cast());
        } else if self.0.assume_init().0 != given.0 {
            let replaced = outer.replace(Encoded::new(self.0.assume_init().decode().adopt::<O>()));
            V::release::<O>(replaced.0);
        }
    }
}
