//! Input and output.

mod names;
mod representations;

pub use super::gpus::memory_kinds::file_get_info;
pub use names::*;
pub use representations::*;
