//! The front that a call has come through. It is passed down, and stored with each callback.

use super::{Codec, DynCodec, Entry, Function};
use anympi_abi::{Comm, Description, HandleKind, PREDEFINED_LIMIT};
use anympi_backends::{Family, Library};
use std::sync::atomic::{AtomicPtr, Ordering};

pub struct Front {
    pub family: Family,
    pub abi: &'static Description,
    pub integers: &'static PredefinedIntegers,
    pub codec: &'static dyn DynCodec,
    pub extents: ExtentRule,
    /// Whether a file name may start with a file system, as in `ufs:data`.
    pub has_file_prefixes: bool,
    /// What `MPI_Get_version` answers.
    pub version: [i32; 2],
    /// The communicators whose handler takes errors without an object: the first that is not fatal.
    pub default_handlers: &'static [Comm],
    /// Makes the text of `MPI_Get_library_version`.
    pub library_version: fn(backend: &Library) -> String,
}

/// The integers of an ABI's predefined handles, if they are small numbers of their own.
pub struct PredefinedIntegers {
    /// By canonical handle, with -1 for what is none.
    pub by_handle: [i8; PREDEFINED_LIMIT],
    /// The canonical handles by kind and integer, with 0 for what is none.
    pub by_kind: [[u16; 128]; HandleKind::ALL.len()],
}

impl PredefinedIntegers {
    pub const fn of(abi: &Description) -> Self {
        let (mut all, mut rest) = (Self { by_handle: [-1; _], by_kind: [[0; _]; _] }, abi.handles);
        while let [named, others @ ..] = rest {
            if let 0..128 = named.integer {
                all.by_handle[named.canonical] = named.integer as i8;
                all.by_kind[named.kind as usize][named.integer as usize] = named.canonical as u16;
            }
            rest = others;
        }
        all
    }
}

/// A front's codec, with the table that its exports jump through.
pub trait Exporting: Codec {
    const EXPORTS: &'static [AtomicPtr<()>];

    #[inline(always)]
    fn export(function: Function) -> Entry {
        Entry(Self::EXPORTS[function as usize].load(Ordering::Acquire))
    }
}

pub trait FrontCodec: Codec {
    const FRONT: &'static Front;
}

/// How a new datatype gets its bounds.
#[derive(Clone, Copy, PartialEq)]
pub enum ExtentRule {
    /// MPICH's: all members count, and a struct of mixed types is padded as a C compiler pads it.
    Padded,
    /// Open MPI's: members with explicit bounds alone count, and anything without them is padded.
    Markers,
}

/// The front's handle for an object, for the time of a callback. A callback that takes a narrower
/// handle, or a pointer to one, reads the low half of `word`.
pub struct CallbackHandle {
    pub word: usize,
    to_return: Option<(&'static Front, HandleKind, usize)>,
}

impl CallbackHandle {
    #[inline]
    pub fn new(front: &'static Front, kind: HandleKind, canonical: usize) -> Self {
        crate::support::assert_unlocked();
        let (word, is_new) = front.codec.lend(kind, canonical);
        Self { word, to_return: is_new.then_some((front, kind, word)) }
    }
}

impl Drop for CallbackHandle {
    #[inline]
    fn drop(&mut self) {
        if let Some((front, kind, word)) = self.to_return {
            front.codec.take_back(kind, word);
        }
    }
}
