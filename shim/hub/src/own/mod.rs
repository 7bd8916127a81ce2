//! Objects that are the hub's own. Their handles are negative.

pub mod completion;
pub mod info;
pub mod parts;
pub mod pins;
pub mod request;
pub mod slab;

use anympi_abi::{Handle, PREDEFINED_LIMIT};

/// The handle of the object at `index` of its slab. It fits an `int`, for Fortran.
fn handle<H: Handle>(index: usize) -> H {
    H::new((PREDEFINED_LIMIT + index).wrapping_neg())
}

/// Past the end of any slab, for a handle that is not ours.
fn index(handle: impl Handle) -> usize {
    handle.bits().wrapping_neg().wrapping_sub(PREDEFINED_LIMIT)
}
