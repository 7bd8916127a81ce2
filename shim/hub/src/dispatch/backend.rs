//! The backend's codec. A canonical handle for an object of the program's is the backend's own, widened.

use super::predefined::OF_BACKEND as PREDEFINED;
use super::{BACKEND, Canonical, Codec, DynCodec, Entry, Function, StatusOn};
use crate::support::Settled;
use anympi_abi::*;
use anympi_backends::Library;
use std::ffi::{CStr, c_int};
use std::marker::PhantomData;
use std::mem::transmute;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

pub struct Backend<A>(PhantomData<fn(A)>);

static CODEC: Settled<&dyn DynCodec> = Settled::new(&Canonical);
static RELEASE: OnceLock<Description> = OnceLock::new();
/// The standard leaves the private part of a status open, so a library with its ABI is probed.
static STATUS_IS_OPAQUE: AtomicBool = AtomicBool::new(false);

#[inline]
pub fn backend() -> &'static dyn DynCodec {
    *CODEC
}

impl<A: Abi> Backend<A> {
    /// No other thread may be converting yet.
    pub(crate) unsafe fn connect(library: &Library) {
        let locate = |symbol: &CStr| library.symbol(symbol).map(|address| address.addr().get());
        PREDEFINED.fill(A::DESCRIPTION, locate);
        RELEASE.get_or_init(|| A::DESCRIPTION.of_release(|function| locate(function).is_some()));
        CODEC.set(&Self(PhantomData));
    }
}

impl<A: Abi> Codec for Backend<A> {
    type Abi = A;
    const IS_BACKEND: bool = true;

    fn description() -> &'static Description {
        RELEASE.get().unwrap_or(A::DESCRIPTION)
    }

    #[inline(always)]
    fn entry(function: Function) -> Entry {
        BACKEND.entry(function)
    }

    #[inline(always)]
    fn encode_handle(_: HandleKind, canonical: usize) -> usize {
        if canonical < PREDEFINED_LIMIT { PREDEFINED.word(canonical) } else { canonical }
    }

    #[inline(always)]
    fn decode_handle(kind: HandleKind, word: usize) -> usize {
        PREDEFINED.find(kind, word).unwrap_or(word)
    }

    fn stored_sentinel(index: usize) -> usize {
        PREDEFINED.sentinel(index)
    }

    #[inline(always)]
    unsafe fn payload(status: *const StatusOn<Self>) -> Payload {
        if A::IS_STANDARD && STATUS_IS_OPAQUE.load(Relaxed) {
            return ask_payload(status.cast());
        }
        StatusFields::payload(status)
    }

    #[inline(always)]
    unsafe fn set_payload(status: *mut StatusOn<Self>, payload: Payload) {
        if A::IS_STANDARD && STATUS_IS_OPAQUE.load(Relaxed) {
            return tell_payload(status.cast(), payload);
        }
        StatusFields::set_payload(status, payload);
    }
}

/// Reads a status of the standard ABI through the backend's accessors.
#[cold]
fn ask_payload(status: *const Status) -> Payload {
    type Elements = unsafe extern "C" fn(*const Status, Datatype, *mut Count) -> Code;
    type Cancelled = unsafe extern "C" fn(*const Status, *mut c_int) -> Code;
    let (mut bytes, mut cancelled) = (0, 0);
    // SAFETY: the backend has the standard ABI, in which these are the signatures.
    unsafe {
        transmute::<Entry, Elements>(BACKEND.entry(Function::GetElementsX))(
            status, MPI_BYTE, &mut bytes,
        );
        transmute::<Entry, Cancelled>(BACKEND.entry(Function::TestCancelled))(
            status,
            &mut cancelled,
        );
    }
    Payload::new(bytes, cancelled != 0)
}

#[cold]
fn tell_payload(status: *mut Status, payload: Payload) {
    type Elements = unsafe extern "C" fn(*mut Status, Datatype, Count) -> Code;
    type Cancelled = unsafe extern "C" fn(*mut Status, c_int) -> Code;
    let (bytes, cancelled) = (payload.bytes(), payload.is_cancelled().into());
    // SAFETY: as in `ask_payload`.
    unsafe {
        transmute::<Entry, Elements>(BACKEND.entry(Function::StatusSetElementsX))(
            status, MPI_BYTE, bytes,
        );
        transmute::<Entry, Cancelled>(BACKEND.entry(Function::StatusSetCancelled))(
            status, cancelled,
        );
    }
}

/// Runs within the backend's first initialisation.
pub fn probe_status_layout() {
    if backend().abi().is_standard {
        let (mut status, sample) = (Status::default(), Payload::new(0x12_3456_789a, true));
        tell_payload(&mut status, sample);
        STATUS_IS_OPAQUE.store(status.payload != sample, Relaxed);
    }
}
