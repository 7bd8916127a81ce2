//! Collective communication.

mod operations;
pub mod persistent;
pub mod plans;

pub use operations::*;
