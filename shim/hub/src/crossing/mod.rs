//! What the generated stubs do to each kind of argument, between an outer side `O`, the caller's,
//! and an inner side `I`.

mod arrays;
mod infos;
mod outputs;
pub mod quick;
mod status;
mod text;
mod value;

pub use crate::side::StatusOn;
pub use arrays::{OutputArray, Requests, Scratch, datatypes, input_array};
pub use infos::{Lent, LentArray, adopt_info};
pub use outputs::{Output, Updated, peek};
pub use status::{GivenStatus, NewStatuses, copy_status, is_ignored};
pub use text::{LimitedText, limits, write_text};
pub use value::{Raw, Value};

use crate::errors::{self, handlers};
use crate::prelude::*;
use crate::side::Side;
use crate::{fill, own};

/// The stub's result, given the inner side's.
#[inline(always)]
pub fn conclude<O: Side, I: Side>(
    code: Raw<I, Code>,
    function: Function,
    object: usize,
) -> Raw<O, Code> {
    if code.is_success() {
        return Raw::new(0);
    }
    failed::<O, I>(code, function, object)
}

#[cold]
#[inline(never)]
pub extern "C" fn failed<O: Side, I: Side>(
    code: Raw<I, Code>,
    function: Function,
    object: usize,
) -> Raw<O, Code> {
    match I::IS_BACKEND {
        true => Raw::encode(handlers::after_failure(code.decode(), function, object)),
        false => code.cross(),
    }
}

/// Raises an error instead of making the call.
#[cold]
#[inline(never)]
pub fn refuse<O: Side>(error: Error, function: Function, object: usize) -> Raw<O, Code> {
    Raw::encode(error.raise(function, object))
}

#[cold]
#[inline(never)]
pub fn refuse_null<O: Side>(name: &str, function: Function, object: usize) -> Raw<O, Code> {
    refuse(errors::null_pointer(name), function, object)
}

#[cold]
#[inline(never)]
pub fn refuse_absent<O: Side>(absent: Datatype, function: Function, object: usize) -> Raw<O, Code> {
    refuse(crate::datatypes::absence(absent), function, object)
}

/// Whether the side may look into a datatype that it should ignore, as MPICH's standard ABI does.
pub const fn reads_ignored<I: Side>() -> bool {
    I::IS_BACKEND && I::Abi::IS_STANDARD
}

/// Stands for a buffer that is ignored. MPICH 4.0 refuses a null pointer there.
#[inline(always)]
pub fn unread<I: Side>() -> Raw<I, CollectiveBuffer> {
    static PLACE: u8 = 0;
    Raw::new((&raw const PLACE).addr())
}

pub fn note_comm<I: Side>(new: Comm, parent: Option<Comm>) -> Comm {
    if I::IS_BACKEND {
        fill::identity::note(new, parent);
    }
    new
}

pub fn note_persistent<I: Side>(new: Request) -> Request {
    if I::IS_BACKEND {
        fill::inspection::note_persistent(new);
    }
    new
}

/// The backend may read converted arrays for as long as its request lives. The hub never does.
pub fn keep_alive<I: Side>(new: Request, persistent: bool, arrays: impl std::any::Any) -> Request {
    if I::IS_BACKEND { own::parts::keep_with(new, persistent, arrays) } else { new }
}
