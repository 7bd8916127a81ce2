//! Input and output.

mod names;
mod representations;

pub use names::*;
pub use representations::*;
