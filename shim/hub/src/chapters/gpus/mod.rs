//! What a program is told of the backend's support for GPUs.

pub mod memory_kinds;
mod queries;

pub use queries::{by_name, by_number};
