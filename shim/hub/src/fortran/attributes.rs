//! Attributes as Fortran reads and writes them.

use super::codec::FortranCodec;
use crate::dispatch::Encoded;
use crate::objects::keyvals::FIRST_KEYVAL;
use crate::prelude::*;

pub use crate::objects::attributes::{cell, integer};

/// `narrow` is for MPI-1's functions, which take a default `INTEGER`.
pub unsafe fn read(place: *const c_void, narrow: bool) -> Aint {
    if narrow { *place.cast::<c_int>() as Aint } else { *place.cast() }
}

pub unsafe fn write(place: *mut c_void, narrow: bool, value: Aint) {
    if narrow { *place.cast() = value as c_int } else { *place.cast() = value }
}

/// A predefined attribute is a pointer to its value, except for a window's base.
pub unsafe fn value<O: FortranCodec>(keyval: Encoded<O, Keyval>, value: *mut c_void) -> Aint {
    match keyval.decode() {
        MPI_WIN_BASE => value as Aint,
        MPI_WIN_SIZE => read(value, false),
        Keyval(..FIRST_KEYVAL) => read(value, true),
        _ => integer(value),
    }
}
