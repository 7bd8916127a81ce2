//! Language bindings.

use super::point_to_point::given_status;
use crate::prelude::*;

pub use crate::objects::integers::{fromint, toint};

/// In every ABI a status has the same bytes in C and in both of Fortran's forms.
pub unsafe fn copy_status<From, To>(front: &Front, from: *const From, to: *mut To) -> Result {
    given_status(to)?.copy_from(given_status(from)?, front.abi.status.size);
    Ok(())
}
