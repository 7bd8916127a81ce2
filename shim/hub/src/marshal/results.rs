//! How a stub ends, and what it notes of the objects that the backend has made.

use crate::dispatch::{Codec, Encoded, Value};
use crate::errors::{handlers, swallowed};
pub use crate::objects::datatypes::absence;
pub use crate::objects::lineage::{Makers, Origin};
use crate::objects::operations::Keep;
use crate::objects::references::Held;
use crate::objects::{lineage, requests};
use crate::prelude::*;
use std::mem::MaybeUninit;

#[inline(always)]
pub fn recovered<I: Codec>(code: Encoded<I, Code>) -> Encoded<I, Code> {
    if I::IS_BACKEND { Encoded::new(swallowed::recovered(code.0)) } else { code }
}

/// False if the call has surely succeeded.
#[inline(always)]
pub fn may_have_failed<I: Codec>(code: Encoded<I, Code>) -> bool {
    I::CAN_FAIL && if I::IS_BACKEND { swallowed::is_doubtful(code.0) } else { code.0 != 0 }
}

/// The handle whose error handler takes a call's errors. Only the way out after a failure needs it. On the
/// stack it costs one store, where a register would have to be saved and restored.
pub struct Object<O: Codec, H: Handle + Value>(MaybeUninit<Encoded<O, H>>);
pub struct NoObject;

impl<O: Codec, H: Handle + Value> Object<O, H> {
    #[inline(always)]
    pub fn new() -> Self {
        Self(MaybeUninit::uninit())
    }

    #[inline(always)]
    pub unsafe fn park<I: Codec>(&mut self, handle: Encoded<O, H>) {
        if I::IS_DIRECT && I::CAN_FAIL {
            self.0.as_mut_ptr().write_volatile(handle)
        } else {
            self.0 = MaybeUninit::new(handle)
        }
    }

    #[inline(always)]
    pub unsafe fn bits(&self) -> usize {
        self.0.assume_init().decode().bits()
    }

    /// The stub's result, given the inner side's.
    #[inline(always)]
    pub unsafe fn conclude<Outer: Codec, I: Codec>(
        &self,
        code: Encoded<I, Code>,
        function: Function,
    ) -> Encoded<Outer, Code> {
        if code.is_success() {
            return Encoded::new(0);
        }
        let handle =
            if I::IS_DIRECT { self.0.as_ptr().read_volatile() } else { self.0.assume_init() };
        Encoded::new(failed_on::<O, I, H>(code, function, handle).0)
    }
}

impl NoObject {
    pub fn bits(&self) -> usize {
        0
    }

    #[inline(always)]
    pub fn conclude<O: Codec, I: Codec>(
        &self,
        code: Encoded<I, Code>,
        function: Function,
    ) -> Encoded<O, Code> {
        if code.is_success() { Encoded::new(0) } else { failed::<O, I>(code, function, 0) }
    }
}

#[cold]
#[inline(never)]
extern "C" fn failed_on<O: Codec, I: Codec, H: Handle + Value>(
    code: Encoded<I, Code>,
    function: Function,
    object: Encoded<O, H>,
) -> Encoded<O, Code> {
    failed::<O, I>(code, function, object.decode().bits())
}

#[cold]
#[inline(never)]
extern "C" fn failed<O: Codec, I: Codec>(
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
pub fn note_group<I: Codec>(new: Group, origin: impl FnOnce() -> Origin) -> Group {
    if I::IS_BACKEND {
        lineage::note_group(new, origin);
    }
    new
}

/// The backend may read converted arrays for as long as its request lives. The hub never does.
pub fn keep_alive<I: Codec>(new: Request, persistent: bool, arrays: impl std::any::Any) -> Request {
    let is_needed = I::IS_BACKEND && new != MPI_REQUEST_NULL;
    if is_needed { requests::create(&[new], Keep(arrays), persistent) } else { new }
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
