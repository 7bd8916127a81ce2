//! How a stub ends, and what it notes of the objects that the backend has made.

use crate::dispatch::{Codec, Encoded};
use crate::errors::{handlers, swallowed};
pub use crate::objects::lineage::{Makers, Origin};
use crate::objects::operations::Keep;
use crate::objects::references::Held;
use crate::objects::{datatypes, lineage, requests};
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

pub fn note_comm<I: Codec>(new: Comm, origin: Origin, makers: Makers) -> Comm {
    if I::IS_BACKEND {
        lineage::note_comm(new, origin, makers);
    }
    new
}

#[inline(always)]
pub fn note_group<I: Codec>(new: Group, origin: Origin) -> Group {
    if I::IS_BACKEND {
        lineage::note_group(new, origin);
    }
    new
}

/// The backend may read converted arrays for as long as its request lives. The hub never does.
pub fn keep_alive<I: Codec>(new: Request, persistent: bool, arrays: impl std::any::Any) -> Request {
    let is_needed = I::IS_BACKEND && new != MPI_REQUEST_NULL;
    if is_needed { requests::create([new], Keep(arrays), persistent) } else { new }
}

/// The same for a persistent collective, whose handles `hold` names.
pub fn keep_operands<I: Codec, const N: usize>(
    new: Request,
    hold: impl FnOnce(&mut Held),
    arrays: [Vec<Encoded<I, Datatype>>; N],
) -> Request {
    let mut held = Held::default();
    if I::IS_BACKEND && has_quirk(Quirk::DropsOperandsOfPersistentCollectives) {
        hold(&mut held);
        arrays.iter().flatten().for_each(|datatype| held.hold(datatype.decode()));
    }
    if N == 0 && held.is_empty() { new } else { keep_alive::<I>(new, true, (held, arrays)) }
}
