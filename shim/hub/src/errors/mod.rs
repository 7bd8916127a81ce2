//! Errors: their codes, their texts and the handlers that take them.

pub mod codes;
pub mod handlers;
mod raising;
pub mod swallowed;
mod texts;

pub use raising::{indispensable, report, unsupported};
