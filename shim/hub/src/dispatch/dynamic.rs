//! A codec behind a pointer, for the hand-written code, which is compiled only once.

use super::{Canonical, Codec, StatusOf, copy_status};
use anympi_abi::*;
use std::ffi::c_void;

pub trait DynCodec: Sync {
    fn abi(&self) -> &'static Description;
    /// Bits of `word` beyond the ABI's handles are ignored.
    fn handle_in(&self, kind: HandleKind, word: usize) -> usize;
    /// Decodes the handle that `place` points to.
    unsafe fn read_handle(&self, kind: HandleKind, place: *const c_void) -> usize;
    /// A datatype in the same way, for reduction functions, where each instruction counts.
    unsafe fn read_datatype(&self, place: *const c_void) -> usize;
    fn handle_out(&self, kind: HandleKind, canonical: usize) -> usize;
    fn lend(&self, kind: HandleKind, canonical: usize) -> (usize, bool);
    fn take_back(&self, kind: HandleKind, word: usize);
    unsafe fn note_backends_handles(&self);
    /// These two leave `MPI_ERROR` alone.
    unsafe fn status_in(&self, status: *mut c_void, canonical: &mut Status);
    unsafe fn status_out(&self, canonical: &mut Status, status: *mut c_void);
}

impl<S: Codec> DynCodec for S {
    fn abi(&self) -> &'static Description {
        S::description()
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

    fn lend(&self, kind: HandleKind, canonical: usize) -> (usize, bool) {
        S::lend_handle(kind, canonical)
    }

    fn take_back(&self, kind: HandleKind, word: usize) {
        S::release_handle(kind, word);
    }

    unsafe fn note_backends_handles(&self) {
        S::note_backends_handles();
    }

    unsafe fn status_in(&self, status: *mut c_void, canonical: &mut Status) {
        copy_status::<S, Canonical>(status.cast(), canonical, StatusOf::Other);
    }

    unsafe fn status_out(&self, canonical: &mut Status, status: *mut c_void) {
        copy_status::<Canonical, S>(canonical, status.cast(), StatusOf::Other);
    }
}

impl dyn DynCodec {
    pub fn constant_in<C: Constant>(&self, word: i32) -> C {
        C::new(self.abi().decode(C::KIND, word))
    }

    pub fn constant_out<C: Constant>(&self, constant: C) -> i32 {
        self.abi().encode(C::KIND, constant.value())
    }
}
