//! A codec is an ABI in one role, as front or as backend. It knows how its handles relate to the
//! canonical ones.

use super::predefined::{self, ABSENT};
use super::{EMULATED, Entry, Function, HUB};
use anympi_abi::*;

pub type StatusOn<S> = <<S as Codec>::Abi as Abi>::Status;

/// The defaults suit the canonical ABI. Kinds are constants wherever speed matters.
pub trait Codec: Sync + Sized + 'static {
    type Abi: Abi;
    const IS_BACKEND: bool = false;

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

    /// The backend's handle, where that is quickly seen to be what `word` stands for.
    #[inline(always)]
    fn decode_user(kind: HandleKind, word: usize) -> Option<usize> {
        let is_emulated = kind == HandleKind::Request && (word as isize) < 0;
        (word >= PREDEFINED_LIMIT && !is_emulated).then_some(word)
    }

    /// The backend's handle for a predefined one that it has.
    #[inline(always)]
    fn predefined_on_backend(kind: HandleKind, word: usize) -> Option<usize> {
        let backends = (word < PREDEFINED_LIMIT).then(|| predefined::OF_BACKEND.word(word));
        backends.filter(|&word| kind != HandleKind::Datatype || word != ABSENT)
    }

    /// Runs once the backend is initialised and has said which datatypes it has.
    unsafe fn note_backends_handles() {}

    /// The same as `decode_user` for a request, with a negative number in place of `None`.
    #[inline(always)]
    fn guess_request(word: usize) -> (usize, isize) {
        (word, word.wrapping_sub(PREDEFINED_LIMIT) as isize)
    }

    /// The same as `adopt_handle`, for an object that the backend has made.
    #[inline(always)]
    fn adopt_user(_: HandleKind, canonical: usize) -> usize {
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

    #[inline(always)]
    fn entry(function: Function) -> Entry {
        EMULATED.entry(function)
    }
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
