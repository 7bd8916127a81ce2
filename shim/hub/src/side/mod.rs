//! A side is an ABI in one role. It knows how its handles and codes relate to the canonical ones.

mod backend;
mod dialect;
mod predefined;
mod vendor;

pub use backend::Backend;
pub(crate) use backend::{ABSENT, FAMILY, PREDEFINED, probe_status_layout};
pub use dialect::{Dialect, Loan};
pub use predefined::Predefined;
pub use vendor::{decode_code, decode_keyval, encode_code, encode_keyval};

use crate::generated::OWN;
use crate::prelude::*;
use crate::table::Entry;

pub type StatusOn<S> = <<S as Side>::Abi as Abi>::Status;

/// The defaults suit the canonical ABI. Kinds are constants wherever speed matters.
pub trait Side: Sync + Sized + 'static {
    type Abi: Abi;
    const IS_BACKEND: bool = false;

    /// The function that a call into this side goes to.
    #[inline(always)]
    fn entry(function: Function) -> Entry {
        crate::table::ENTRANCE.entry(function)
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
        let is_own = kind == HandleKind::Request && (word as isize) < 0;
        (word >= PREDEFINED_LIMIT && !is_own).then_some(word)
    }

    /// The backend's handle for a predefined one that it has.
    #[inline(always)]
    fn predefined_on_backend(kind: HandleKind, word: usize) -> Option<usize> {
        PREDEFINED
            .words
            .get(word)
            .copied()
            .filter(|&word| kind != HandleKind::Datatype || word != ABSENT)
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

    fn encode_code(code: Code) -> i32 {
        code.0
    }

    fn decode_code(word: i32) -> Code {
        Code(word)
    }

    fn encode_keyval(keyval: Keyval) -> i32 {
        keyval.0
    }

    fn decode_keyval(word: i32) -> Keyval {
        Keyval(word)
    }

    /// The value of a sentinel that is only known at run time.
    fn stored_sentinel(_index: usize) -> usize {
        0
    }

    #[inline(always)]
    fn extent(status: &StatusOn<Self>) -> Extent {
        status.extent()
    }

    #[inline(always)]
    fn set_extent(status: &mut StatusOn<Self>, extent: Extent) {
        status.set_extent(extent);
    }
}

/// The hub's own view.
pub struct Canonical;

impl Side for Canonical {
    type Abi = Standard;
}

/// The code for requests of the hub's own.
pub struct Own;

impl Side for Own {
    type Abi = Standard;

    #[inline(always)]
    fn entry(function: Function) -> Entry {
        OWN[function as usize]
    }
}

/// A side's value for the sentinel at `index` of the descriptions.
#[inline(always)]
pub fn sentinel<S: Side>(index: usize) -> usize {
    let named = &S::Abi::DESCRIPTION.sentinels[index];
    match named.source {
        Source::Number(number) => number,
        Source::Absent => named.canonical,
        _ => S::stored_sentinel(index),
    }
}
