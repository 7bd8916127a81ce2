//! The front that a call has come through. It is passed down, and stored with each callback.

use super::{Codec, DynCodec};
use anympi_abi::{Comm, Description, HandleKind};
use anympi_backends::{Family, Library};

pub struct Front {
    pub family: Family,
    pub abi: &'static Description,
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
