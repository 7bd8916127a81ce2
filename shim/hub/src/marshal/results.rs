//! How a stub ends, and what it notes of the objects that the backend has made.

use crate::dispatch::{Codec, Encoded, Entry, Value};
use crate::errors::{handlers, swallowed};
use crate::objects::datatypes::absence;
pub use crate::objects::lineage::{Makers, Origin};
use crate::objects::operations::Keep;
use crate::objects::references::Held;
use crate::objects::{groups, lineage, requests};
use crate::prelude::*;
use crate::support::Settled;
use std::marker::PhantomData;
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

/// The handle whose error handler takes a call's errors, as the caller has given it, or `()`.
pub trait Given: Copy {
    fn bits(self) -> usize {
        0
    }
}

impl Given for () {}

impl<O: Codec, H: Handle + Value> Given for Encoded<O, H> {
    fn bits(self) -> usize {
        self.decode().bits()
    }
}

/// Only the ways out after a failure need that handle. On the stack it costs one store, where a register would have to be
/// saved and restored.
pub struct Object<I, G>(MaybeUninit<G>, PhantomData<I>);

impl<I: Codec, G: Given> Object<I, G> {
    const IS_PARKED: bool = I::IS_DIRECT && I::CAN_FAIL && size_of::<G>() > 0;

    #[inline(always)]
    pub fn new() -> Self {
        Self(MaybeUninit::uninit(), PhantomData)
    }

    #[inline(always)]
    pub unsafe fn park(&mut self, handle: G) {
        if Self::IS_PARKED {
            self.0.as_mut_ptr().write_volatile(handle)
        } else {
            self.0 = MaybeUninit::new(handle)
        }
    }

    #[inline(always)]
    pub unsafe fn get(&self) -> G {
        if Self::IS_PARKED { self.0.as_ptr().read_volatile() } else { self.0.assume_init() }
    }

    /// The stub's result, given the inner side's.
    #[inline(always)]
    pub unsafe fn conclude<O: Codec>(
        &self,
        code: Encoded<I, Code>,
        function: Function,
    ) -> Encoded<O, Code> {
        if code.is_success() { Encoded::new(0) } else { failed(code, function, self.get()) }
    }
}

#[cold]
#[inline(never)]
fn failed<O: Codec, I: Codec>(
    code: Encoded<I, Code>,
    function: Function,
    object: impl Given,
) -> Encoded<O, Code> {
    match I::IS_BACKEND {
        true => Encoded::encode(handlers::after_failure(code.decode(), function, object.bits())),
        false => code.convert(),
    }
}

/// Raises an error instead of making the call.
#[cold]
#[inline(never)]
pub fn refuse<O: Codec>(error: Error, function: Function, object: impl Given) -> Encoded<O, Code> {
    Encoded::encode(error.raise(function, object.bits()))
}

#[cold]
#[inline(never)]
pub fn refuse_null<O: Codec>(
    name: &str,
    function: Function,
    object: impl Given,
) -> Encoded<O, Code> {
    refuse(null_pointer(name), function, object)
}

#[cold]
#[inline(never)]
pub fn refuse_absent<O: Codec>(
    given: Encoded<O, Datatype>,
    function: Function,
    object: impl Given,
) -> Encoded<O, Code> {
    refuse(absence(given.decode()), function, object)
}

/// Whether a stub that only makes a request has nothing left to do after the call.
pub const fn only_jumps<O: Codec, I: Codec>() -> bool {
    O::Abi::IS_STANDARD && !I::CAN_FAIL
}

/// What such a stub calls in place of the backend, if that lacks the datatype. Errors end the job and one thread calls
/// at a time. With arguments on the stack, LLVM would give a stub that has a second call a frame on the usual way too.
#[inline(always)]
pub fn refusal(datatype: Datatype, function: Function) -> Entry {
    static REFUSED: Settled<(Datatype, Function)> =
        Settled::new((MPI_DATATYPE_NULL, Function::Isend));
    extern "C" fn raise() -> Code {
        absence(REFUSED.0).raise(REFUSED.1, MPI_COMM_SELF.0)
    }
    cold_path();
    // SAFETY: see above.
    unsafe { REFUSED.set((datatype, function)) };
    Entry(raise as _)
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
        groups::forget_peers(new);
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
