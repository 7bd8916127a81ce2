//! Caching and naming objects.

mod attributes;
mod names;

pub use attributes::*;
pub use names::*;
