//! A side behind a pointer, for the hand-written code, which is compiled only once.

use super::{Canonical, Side};
use crate::crossing::copy_status;
use crate::prelude::*;

pub trait Dialect: Sync {
    fn description(&self) -> &'static Description;
    /// Bits of `word` beyond the ABI's handles are ignored.
    fn handle_in(&self, kind: HandleKind, word: usize) -> usize;
    /// Decodes the handle that `place` points to.
    unsafe fn read_handle(&self, kind: HandleKind, place: *const c_void) -> usize;
    /// A datatype in the same way, for reduction functions, where each instruction counts.
    unsafe fn read_datatype(&self, place: *const c_void) -> usize;
    fn handle_out(&self, kind: HandleKind, canonical: usize) -> usize;
    fn handle_lent(&self, kind: HandleKind, canonical: usize) -> (usize, bool);
    fn handle_returned(&self, kind: HandleKind, word: usize);
    unsafe fn note_backends_handles(&self);
    fn code_in(&self, word: i32) -> Code;
    fn code_out(&self, code: Code) -> i32;
    fn keyval_in(&self, word: i32) -> Keyval;
    fn keyval_out(&self, keyval: Keyval) -> i32;
    /// These two leave `MPI_ERROR` alone.
    unsafe fn status_in(&self, own: *mut c_void, canonical: &mut Status);
    unsafe fn status_out(&self, canonical: &mut Status, own: *mut c_void);
}

impl<S: Side> Dialect for S {
    fn description(&self) -> &'static Description {
        S::Abi::DESCRIPTION
    }

    fn handle_in(&self, kind: HandleKind, word: usize) -> usize {
        let narrow = <S::Abi as Abi>::Handle::truncate(word).widen();
        S::decode_handle(kind, if kind == HandleKind::File { word } else { narrow })
    }

    #[inline]
    unsafe fn read_handle(&self, kind: HandleKind, place: *const c_void) -> usize {
        let word = match S::Abi::DESCRIPTION.bytes_of(kind) {
            4 => *place.cast::<u32>() as usize,
            _ => *place.cast::<usize>(),
        };
        S::decode_handle(kind, word)
    }

    unsafe fn read_datatype(&self, place: *const c_void) -> usize {
        self.read_handle(HandleKind::Datatype, place)
    }

    fn handle_out(&self, kind: HandleKind, canonical: usize) -> usize {
        S::encode_handle(kind, canonical)
    }

    fn handle_lent(&self, kind: HandleKind, canonical: usize) -> (usize, bool) {
        S::lend_handle(kind, canonical)
    }

    fn handle_returned(&self, kind: HandleKind, word: usize) {
        S::release_handle(kind, word);
    }

    unsafe fn note_backends_handles(&self) {
        S::note_backends_handles();
    }

    fn code_in(&self, word: i32) -> Code {
        S::decode_code(word)
    }

    fn code_out(&self, code: Code) -> i32 {
        S::encode_code(code)
    }

    fn keyval_in(&self, word: i32) -> Keyval {
        S::decode_keyval(word)
    }

    fn keyval_out(&self, keyval: Keyval) -> i32 {
        S::encode_keyval(keyval)
    }

    unsafe fn status_in(&self, own: *mut c_void, canonical: &mut Status) {
        copy_status::<S, Canonical>(&mut *own.cast(), canonical);
    }

    unsafe fn status_out(&self, canonical: &mut Status, own: *mut c_void) {
        copy_status::<Canonical, S>(canonical, &mut *own.cast());
    }
}

impl dyn Dialect {
    pub fn constant_in<C: Constant>(&self, word: i32) -> C {
        C::new(self.description().decode(C::KIND, word))
    }

    pub fn constant_out<C: Constant>(&self, constant: C) -> i32 {
        self.description().encode(C::KIND, constant.value())
    }
}

/// The front's handle for an object, for the time of a callback. A callback that takes a narrower
/// handle, or a pointer to one, reads the low half of `word`.
pub struct Loan {
    pub word: usize,
    to_return: Option<(HandleKind, usize)>,
}

impl Loan {
    #[inline]
    pub fn new(kind: HandleKind, canonical: usize) -> Self {
        let (word, is_new) = front().handle_lent(kind, canonical);
        Self { word, to_return: is_new.then_some((kind, word)) }
    }
}

impl Drop for Loan {
    #[inline]
    fn drop(&mut self) {
        if let Some((kind, word)) = self.to_return {
            front().handle_returned(kind, word);
        }
    }
}
