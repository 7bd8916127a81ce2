//! An attribute is an integer in Fortran and a pointer in C. C must see what Fortran has set as a
//! pointer to that integer, and Fortran what C has set as the address.

use crate::prelude::*;

/// The integers that Fortran has set, by address, with the number of attributes that hold each.
static CELLS: Lock<Map<usize, (Box<Aint>, usize)>> = Lock::new(map());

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
