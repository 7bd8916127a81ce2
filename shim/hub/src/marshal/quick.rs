//! The common cases, for the quick stubs. `None` leaves the call to the general stub. The inner side is
//! always the backend.

use super::arrays::request_out;
use super::results::failed;
use super::status::{ignore, is_ignored, mark_unwritten, was_written};
use crate::dispatch::{Codec, Encoded, StatusOn, Value, copy_status};
use crate::prelude::*;
use std::mem::MaybeUninit;

#[inline(always)]
pub fn handle<O: Codec, I: Codec, H: Handle + Value>(
    given: Encoded<O, H>,
) -> Option<Encoded<I, H>> {
    let word = given.0.widen();
    let backends =
        O::decode_user(H::KIND, word).or_else(|| O::predefined_on_backend(H::KIND, word))?;
    Some(Encoded::new(Word::truncate(backends)))
}

/// The request of a send or receive, which is never the null request after a success.
pub struct NewRequest<O: Codec, I: Codec> {
    outer: *mut Encoded<O, Request>,
    inner: MaybeUninit<Encoded<I, Request>>,
}

impl<O: Codec, I: Codec> NewRequest<O, I> {
    /// A canonical handle is the backend's, widened, so the backend can write it in place.
    const IS_IN_PLACE: bool = O::Abi::IS_STANDARD;

    #[inline(always)]
    pub fn new(outer: *mut Encoded<O, Request>) -> Option<Self> {
        (!outer.is_null()).then_some(Self { outer, inner: MaybeUninit::uninit() })
    }

    #[inline(always)]
    pub unsafe fn inner(&mut self) -> *mut Encoded<I, Request> {
        if !Self::IS_IN_PLACE {
            return self.inner.as_mut_ptr();
        }
        if size_of::<Encoded<I, Request>>() < size_of::<Request>() {
            self.outer.cast::<u32>().add(1).write(0);
        }
        self.outer.cast()
    }

    #[inline(always)]
    pub unsafe fn finish(&self) {
        if !Self::IS_IN_PLACE {
            let word = O::adopt_user(HandleKind::Request, self.inner.assume_init().0.widen());
            *self.outer = Encoded::new(Word::truncate(word));
        }
    }
}

/// A request of the backend's, which the call may free or replace.
pub struct GivenRequest<O: Codec, I: Codec> {
    outer: *mut Encoded<O, Request>,
    inner: Encoded<I, Request>,
}

impl<O: Codec, I: Codec> GivenRequest<O, I> {
    #[inline(always)]
    pub unsafe fn new(outer: *mut Encoded<O, Request>) -> Option<Self> {
        let backends = O::decode_user(HandleKind::Request, outer.as_ref()?.0.widen())?;
        Some(Self { outer, inner: Encoded::new(Word::truncate(backends)) })
    }

    #[inline(always)]
    pub fn inner(&mut self) -> *mut Encoded<I, Request> {
        &raw mut self.inner
    }

    #[inline(always)]
    pub unsafe fn finish(&self) {
        *self.outer = request_out(self.inner);
    }
}

type Room<I> = MaybeUninit<StatusOn<I>>;

#[inline(always)]
pub fn status<O: Codec, I: Codec>(
    room: &mut Room<I>,
    outer: *mut StatusOn<O>,
    is_completion: bool,
) -> *mut StatusOn<I> {
    if is_ignored::<O>(outer) { ignore::<I>() } else { mark_unwritten::<I>(room, is_completion) }
}

#[inline(always)]
pub unsafe fn take_status<O: Codec, I: Codec>(room: &mut Room<I>, outer: *mut StatusOn<O>) {
    if !is_ignored::<O>(outer) {
        copy_status::<I, O>(room.as_ptr(), outer);
    }
}

/// A call that fails may fill the status all the same, as a truncated receive does.
#[inline(always)]
pub unsafe fn salvage_status<O: Codec, I: Codec>(room: &mut Room<I>, outer: *mut StatusOn<O>) {
    if !is_ignored::<O>(outer) && was_written::<I>(room.as_ptr()) {
        copy_status::<I, O>(room.as_ptr(), outer);
    }
}

/// A value that only the way out after a failure needs. On the stack it costs one store, where a
/// register would have to be saved and restored.
pub struct Parked<T>(MaybeUninit<T>);

impl<T> Parked<T> {
    #[inline(always)]
    pub fn new() -> Self {
        Self(MaybeUninit::uninit())
    }

    #[inline(always)]
    pub unsafe fn park(&mut self, value: T) {
        self.0.as_mut_ptr().write_volatile(value);
    }

    #[inline(always)]
    pub unsafe fn take(&self) -> T {
        self.0.as_ptr().read_volatile()
    }
}

#[cold]
#[inline(never)]
pub extern "C" fn failed_on<O: Codec, I: Codec, H: Handle + Value>(
    code: Encoded<I, Code>,
    function: Function,
    object: Encoded<O, H>,
) -> Encoded<O, Code> {
    failed::<O, I>(code, function, object.decode().bits())
}
