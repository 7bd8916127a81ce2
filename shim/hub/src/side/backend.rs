//! The backend's side. A canonical user handle is the backend's own, widened.

use super::{Dialect, Predefined, Side, StatusOn};
use crate::errors::codes;
use crate::prelude::*;
use crate::served::keyvals;
use crate::shared::Settled;
use crate::table::{Entry, NATIVE};
use anympi_backends::{Family, Library};
use std::marker::PhantomData;

pub struct Backend<A>(PhantomData<fn(A)>);

pub static PREDEFINED: Settled<Predefined> = Settled::new(Predefined::EMPTY);

/// The same as the library's, for where each instruction counts.
pub static FAMILY: Settled<Family> = Settled::new(Family::Standard);
/// Stands in the table for a predefined datatype that the backend lacks.
pub const ABSENT: usize = 1;

/// The standard leaves the private part of a status open, so a library with its ABI is probed.
static STATUS_IS_OPAQUE: Settled<bool> = Settled::new(false);

impl<A: Abi> Backend<A> {
    /// No other thread may be converting yet.
    pub(crate) unsafe fn connect(library: &Library) -> &'static dyn Dialect {
        let locate = |symbol: &CStr| library.symbol(symbol).map(|address| address.addr().get());
        PREDEFINED.settle(|table| table.fill(A::DESCRIPTION, locate));
        FAMILY.settle(|family| *family = library.family);
        &Self(PhantomData)
    }
}

impl<A: Abi> Side for Backend<A> {
    type Abi = A;
    const IS_BACKEND: bool = true;

    #[inline(always)]
    fn entry(function: Function) -> Entry {
        NATIVE.entry(function)
    }

    #[inline(always)]
    fn encode_handle(_: HandleKind, canonical: usize) -> usize {
        if canonical < PREDEFINED_LIMIT { PREDEFINED.words[canonical] } else { canonical }
    }

    #[inline(always)]
    fn decode_handle(kind: HandleKind, word: usize) -> usize {
        PREDEFINED.find(kind, word).unwrap_or(word)
    }

    fn encode_code(code: Code) -> i32 {
        codes::own_class(A::DESCRIPTION, codes::class_of(code).unwrap_or(MPI_ERR_OTHER))
    }

    fn decode_code(word: i32) -> Code {
        codes::from_backend(word)
    }

    fn encode_keyval(keyval: Keyval) -> i32 {
        let invalid = || A::DESCRIPTION.encode(ConstantKind::Keyval, MPI_KEYVAL_INVALID.0);
        let predefined = A::DESCRIPTION.constants(ConstantKind::Keyval).by_canonical(keyval.0);
        predefined.map_or_else(|| keyvals::number(keyval), |pair| pair.own).unwrap_or_else(invalid)
    }

    fn decode_keyval(word: i32) -> Keyval {
        let predefined = A::DESCRIPTION.constants(ConstantKind::Keyval).by_own(word);
        predefined.map_or_else(|| keyvals::by_number(word), |pair| Keyval(pair.canonical))
    }

    fn stored_sentinel(index: usize) -> usize {
        PREDEFINED.sentinels[index]
    }

    #[inline(always)]
    fn extent(status: &StatusOn<Self>) -> Extent {
        if A::IS_STANDARD && *STATUS_IS_OPAQUE {
            return ask_extent(std::ptr::from_ref(status).cast());
        }
        status.extent()
    }

    #[inline(always)]
    fn set_extent(status: &mut StatusOn<Self>, extent: Extent) {
        if A::IS_STANDARD && *STATUS_IS_OPAQUE {
            return tell_extent(std::ptr::from_mut(status).cast(), extent);
        }
        status.set_extent(extent);
    }
}

/// Reads a status of the standard ABI through the backend's accessors.
#[cold]
fn ask_extent(status: *const Status) -> Extent {
    type Elements = unsafe extern "C" fn(*const Status, Datatype, *mut Count) -> Code;
    type Cancelled = unsafe extern "C" fn(*const Status, *mut c_int) -> Code;
    let (mut bytes, mut cancelled) = (0, 0);
    // SAFETY: the backend has the standard ABI, in which these are the signatures.
    unsafe {
        transmute::<Entry, Elements>(NATIVE.entry(Function::GetElementsX))(
            status, MPI_BYTE, &mut bytes,
        );
        transmute::<Entry, Cancelled>(NATIVE.entry(Function::TestCancelled))(
            status,
            &mut cancelled,
        );
    }
    Extent::new(bytes, cancelled != 0)
}

#[cold]
fn tell_extent(status: *mut Status, extent: Extent) {
    type Elements = unsafe extern "C" fn(*mut Status, Datatype, Count) -> Code;
    type Cancelled = unsafe extern "C" fn(*mut Status, c_int) -> Code;
    let (bytes, cancelled) = (extent.bytes(), extent.is_cancelled().into());
    // SAFETY: as in `ask_extent`.
    unsafe {
        transmute::<Entry, Elements>(NATIVE.entry(Function::StatusSetElementsX))(
            status, MPI_BYTE, bytes,
        );
        transmute::<Entry, Cancelled>(NATIVE.entry(Function::StatusSetCancelled))(
            status, cancelled,
        );
    }
}

/// Runs within the backend's first initialisation.
pub unsafe fn probe_status_layout() {
    if library().family == Family::Standard {
        let (mut status, sample) = (Status::default(), Extent::new(0x12_3456_789a, true));
        tell_extent(&mut status, sample);
        let is_opaque = status.extent != sample;
        STATUS_IS_OPAQUE.settle(|flag| *flag = is_opaque);
    }
}
