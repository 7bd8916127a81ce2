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

#[inline(always)]
fn is_in_place<O: Codec, I: Codec, V: Value>() -> bool {
    V::IS_REQUEST && I::IS_DIRECT && O::requests_in_place::<I::Abi>().is_some()
}

/// For a backend that writes a narrower request in place.
#[inline(always)]
pub unsafe fn set_high_half<O: Codec, I: Codec>(outer: *mut Encoded<O, Request>) {
    let is_narrower = size_of::<Encoded<I, Request>>() < size_of::<Encoded<O, Request>>();
    if let Some(high) = O::requests_in_place::<I::Abi>().filter(|_| I::IS_DIRECT && is_narrower) {
        outer.cast::<u32>().add(1).write(high);
    }
}

#[inline(always)]
unsafe fn restore_null<O: Codec, I: Codec>(in_place: *mut Encoded<O, Request>) {
    if (*in_place.cast::<Encoded<I, Request>>()).0 == Encoded::<I, _>::encode(MPI_REQUEST_NULL).0 {
        *in_place = Encoded::encode(MPI_REQUEST_NULL);
    }
}

pub struct Output<I: Codec, V: Value>(MaybeUninit<Encoded<I, V>>);

impl<I: Codec, V: Value> Output<I, V> {
    /// The backend gives a constant or a request exactly when the call succeeds, and never a null request.
    const IS_SURE: bool = I::IS_DIRECT && (V::IS_REQUEST || V::NULL_HANDLE.is_none());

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
        let is_written =
            if Self::IS_SURE { has_succeeded } else { self.0.assume_init().0 != Word::UNWRITTEN };
        if is_in_place::<O, I, V>() {
            if !is_written {
                restore_null::<O, I>(outer.cast());
            }
        } else if is_written {
            let inner = self.0.assume_init();
            *outer = match V::NULL_HANDLE {
                None => inner.convert(),
                _ if Self::IS_SURE => {
                    Encoded::new(Word::truncate(O::adopt_request::<I::Abi>(inner.0.widen())))
                }
                _ => Encoded::new(adjust(inner.decode()).adopt::<O>()),
            };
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
            restore_null::<O, I>(outer.cast());
        } else if V::IS_REQUEST && I::IS_DIRECT {
            *outer.cast() = request_out::<O, I>(*self.0.as_ptr().cast());
        } else if self.0.assume_init().0 != given.0 {
            let inner = self.0.assume_init();
            let replaced = outer.replace(match V::NULL_HANDLE {
                Some(null) if inner.0 == null.encode::<I>() => Encoded::encode(null),
                _ => Encoded::new(inner.decode().adopt::<O>()),
            });
            V::release::<O>(replaced.0);
        }
    }
}
