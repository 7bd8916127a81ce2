//! Collective communication.

mod operations;
pub mod persistent;
mod plans;
pub mod sides;

pub use operations::*;
