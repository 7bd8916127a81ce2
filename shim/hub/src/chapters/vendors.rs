//! What the vendors' libraries have and the standard ABI does not.

use crate::objects::datatypes::span_of;
use crate::prelude::*;

pub use super::bindings::copy_status;
pub use super::datatypes::{type_create_hindexed, type_create_hvector, type_create_struct};
pub use super::environment::{comm_create_errhandler, get_errhandler, set_errhandler};

pub fn type_extent(datatype: Datatype, extent: &mut Aint) -> Result {
    MPI.type_get_extent(datatype, &mut 0, extent)
}

pub fn type_lb(datatype: Datatype, lower: &mut Aint) -> Result {
    MPI.type_get_extent(datatype, lower, &mut 0)
}

pub fn type_ub(datatype: Datatype, upper: &mut Aint) -> Result {
    span_of(datatype).map(|(lower, extent)| *upper = (lower + extent) as Aint)
}
