//! Environmental management.

mod errors;
pub mod gpus;
mod queries;

pub use errors::*;
pub use queries::*;
