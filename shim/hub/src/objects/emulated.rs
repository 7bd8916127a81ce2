//! The handles of objects that the hub emulates are negative.

use anympi_abi::{Handle, PREDEFINED_LIMIT};

/// The handle of the object at `index` of its slab. It fits an `int`, for Fortran.
pub fn handle<H: Handle>(index: usize) -> H {
    H::new((PREDEFINED_LIMIT + index).wrapping_neg())
}

/// Past the end of any slab, for a handle that is not ours.
pub fn index(handle: impl Handle) -> usize {
    handle.bits().wrapping_neg().wrapping_sub(PREDEFINED_LIMIT)
}
