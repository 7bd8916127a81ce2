//! An attribute is an integer in Fortran and a pointer in C. C must see what Fortran has set as a
//! pointer to that integer, and Fortran what C has set as the address.

use super::FortranSide;
use crate::crossing::Raw;
use crate::prelude::*;
use crate::shared::{Map, map};

/// The integers that Fortran has set, by address, with the number of attributes that hold each.
static CELLS: Shared<Map<usize, (Box<Aint>, usize)>> = Shared::new(map());

/// `narrow` is for MPI-1's functions, which take a default `INTEGER`.
pub unsafe fn read(place: *const c_void, narrow: bool) -> Aint {
    if narrow { *place.cast::<c_int>() as Aint } else { *place.cast() }
}

pub unsafe fn write(place: *mut c_void, narrow: bool, value: Aint) {
    if narrow { *place.cast() = value as c_int } else { *place.cast() = value }
}

/// The C value for an integer. On this processor it also points to the integer as an `int`.
pub fn cell(value: Aint) -> *mut c_void {
    let mut cell = Box::new(value);
    let address = (&raw mut *cell).cast::<c_void>();
    CELLS.lock().insert(address.addr(), (cell, 0));
    address
}

/// The hub calls these two for every value that an attribute takes or gives up.
pub fn retain(value: usize) {
    CELLS.lock().entry(value).and_modify(|cell| cell.1 += 1);
}

pub fn release(value: usize) {
    let mut cells = CELLS.lock();
    match cells.get_mut(&value) {
        Some((_, holders @ 2..)) => *holders -= 1,
        _ => drop(cells.remove(&value)),
    }
}

pub fn integer(value: *mut c_void) -> Aint {
    CELLS.lock().get(&value.addr()).map_or(value as Aint, |cell| *cell.0)
}

/// A predefined attribute is a pointer to its value, except for a window's base.
pub unsafe fn value<O: FortranSide>(keyval: Raw<O, Keyval>, value: *mut c_void) -> Aint {
    match keyval.decode() {
        MPI_WIN_BASE => value as Aint,
        MPI_WIN_SIZE => read(value, false),
        Keyval(..crate::served::keyvals::FIRST_KEYVAL) => read(value, true),
        _ => integer(value),
    }
}
