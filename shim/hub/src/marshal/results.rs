//! How a stub ends, and what it notes of the objects that the backend has made.

use crate::dispatch::{Codec, Encoded};
use crate::errors::{handlers, swallowed};
use crate::objects::{datatypes, identity, operations, requests};
use crate::prelude::*;

#[inline(always)]
pub fn recovered<I: Codec>(code: Encoded<I, Code>) -> Encoded<I, Code> {
    if I::IS_BACKEND { Encoded::new(swallowed::recovered(code.0)) } else { code }
}

/// The stub's result, given the inner side's.
#[inline(always)]
pub fn conclude<O: Codec, I: Codec>(
    code: Encoded<I, Code>,
    function: Function,
    object: usize,
) -> Encoded<O, Code> {
    if code.is_success() {
        return Encoded::new(0);
    }
    failed::<O, I>(code, function, object)
}

#[cold]
#[inline(never)]
pub extern "C" fn failed<O: Codec, I: Codec>(
    code: Encoded<I, Code>,
    function: Function,
    object: usize,
) -> Encoded<O, Code> {
    match I::IS_BACKEND {
        true => Encoded::encode(handlers::after_failure(code.decode(), function, object)),
        false => code.convert(),
    }
}

/// Raises an error instead of making the call.
#[cold]
#[inline(never)]
pub fn refuse<O: Codec>(error: Error, function: Function, object: usize) -> Encoded<O, Code> {
    Encoded::encode(error.raise(function, object))
}

#[cold]
#[inline(never)]
pub fn refuse_null<O: Codec>(name: &str, function: Function, object: usize) -> Encoded<O, Code> {
    refuse(null_pointer(name), function, object)
}

#[cold]
#[inline(never)]
pub fn refuse_absent<O: Codec>(
    absent: Datatype,
    function: Function,
    object: usize,
) -> Encoded<O, Code> {
    refuse(datatypes::absence(absent), function, object)
}

/// Whether the side may look into a datatype that it should ignore.
pub const fn reads_ignored<I: Codec>() -> bool {
    I::IS_BACKEND && I::Abi::DESCRIPTION.reads_ignored_datatypes
}

/// Stands for a buffer that is ignored. MPICH 4.0 refuses a null pointer there.
#[inline(always)]
pub fn unread<I: Codec>() -> Encoded<I, CollectiveBuffer> {
    static PLACE: u8 = 0;
    Encoded::new((&raw const PLACE).addr())
}

pub fn note_comm<I: Codec>(new: Comm, parent: Option<Comm>) -> Comm {
    if I::IS_BACKEND {
        identity::note(new, parent);
    }
    new
}

pub fn note_persistent<I: Codec>(new: Request) -> Request {
    if I::IS_BACKEND {
        requests::PERSISTENT.lock().insert(new, ());
    }
    new
}

/// The backend may read converted arrays for as long as its request lives. The hub never does.
pub fn keep_alive<I: Codec>(new: Request, persistent: bool, arrays: impl std::any::Any) -> Request {
    if I::IS_BACKEND { operations::keep_with(new, persistent, arrays) } else { new }
}
