//! Datatypes.

mod constructors;
mod packing;
mod queries;

pub use constructors::*;
pub use packing::*;
pub use queries::*;
