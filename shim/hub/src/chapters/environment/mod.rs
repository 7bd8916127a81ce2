//! Environmental management.

mod errors;
mod queries;

pub use errors::*;
pub use queries::*;
