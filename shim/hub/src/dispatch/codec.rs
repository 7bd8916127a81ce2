//! A codec is an ABI in one role, as front or as backend. It knows how its handles relate to the
//! canonical ones.

use super::predefined;
use super::{Entry, Function, HUB};
use anympi_abi::*;

pub type StatusOn<S> = <<S as Codec>::Abi as Abi>::Status;

/// The defaults suit the canonical ABI. Kinds are constants wherever speed matters.
pub trait Codec: Sync + Sized + 'static {
    type Abi: Abi;
    const IS_BACKEND: bool = false;
    /// Whether it is the backend, called by a stub that leaves all that is unusual to another.
    const IS_DIRECT: bool = false;
    const IS_EMULATED: bool = false;
    /// Whether a call into this side may return an error.
    const CAN_FAIL: bool = true;

    /// A backend's has only the constants of its release.
    fn description() -> &'static Description {
        Self::Abi::DESCRIPTION
    }

    /// The function that a call into this side goes to.
    #[inline(always)]
    fn entry(function: Function) -> Entry {
        HUB.entry(function)
    }

    #[inline(always)]
    fn encode_handle(_: HandleKind, canonical: usize) -> usize {
        canonical
    }

    /// Must bear garbage, which ignored arguments may hold.
    #[inline(always)]
    fn decode_handle(_: HandleKind, word: usize) -> usize {
        word
    }

    /// The handle of a backend with the ABI `A`, where that is quickly seen to be what `word` stands for. A
    /// request must be one that the backend has made, and a datatype one that it has.
    #[inline(always)]
    fn on_backend<A: Abi>(kind: HandleKind, word: usize) -> Option<usize> {
        match kind {
            HandleKind::Request => (word as isize >= PREDEFINED_LIMIT as isize).then_some(word),
            _ => predefined::on_backend(kind, word),
        }
    }

    /// Runs once the backend is initialised and has said which datatypes it has.
    unsafe fn note_backends_handles() {}

    /// The same as `on_backend` for each request of an array, with a negative second number in place of `None`.
    #[inline(always)]
    fn guess_request<A: Abi>(word: usize) -> (usize, isize) {
        (word, word.wrapping_sub(PREDEFINED_LIMIT) as isize)
    }

    /// If the backend can work on this side's own request variables: what their high half holds, where its own are narrower.
    #[inline(always)]
    fn requests_in_place<A: Abi>() -> Option<u32> {
        Some(0)
    }

    /// The same as `adopt_handle`, for a request that the backend has made.
    #[inline(always)]
    fn adopt_request<A: Abi>(canonical: usize) -> usize {
        canonical
    }

    /// Encodes a handle that this side is to free one day.
    #[inline(always)]
    fn adopt_handle(kind: HandleKind, canonical: usize) -> usize {
        Self::encode_handle(kind, canonical)
    }

    /// Takes note that an adopted handle has been freed.
    #[inline(always)]
    fn release_handle(_: HandleKind, _word: usize) {}

    /// Encodes a handle for the time of a callback, and says whether to release it after that.
    #[inline(always)]
    fn lend_handle(kind: HandleKind, canonical: usize) -> (usize, bool) {
        (Self::encode_handle(kind, canonical), false)
    }

    /// The value of a sentinel that is only known at run time.
    fn stored_sentinel(_index: usize) -> usize {
        0
    }

    #[inline(always)]
    unsafe fn payload(status: *const StatusOn<Self>) -> Payload {
        StatusFields::payload(status)
    }

    #[inline(always)]
    unsafe fn set_payload(status: *mut StatusOn<Self>, payload: Payload) {
        StatusFields::set_payload(status, payload);
    }
}

/// The hub's own view.
pub struct Canonical;

impl Codec for Canonical {
    type Abi = Standard;
}

/// The code for requests that the hub emulates.
pub struct Emulated;

impl Codec for Emulated {
    type Abi = Standard;
    const IS_EMULATED: bool = true;
}

/// A side's value for the sentinel at `index` of the descriptions.
#[inline(always)]
pub fn sentinel<S: Codec>(index: usize) -> usize {
    let named = &S::Abi::DESCRIPTION.sentinels[index];
    match named.source {
        Source::Number(number) => number,
        Source::Absent => named.canonical,
        _ => S::stored_sentinel(index),
    }
}
