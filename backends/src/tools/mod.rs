//! Profiling tools that were built for the backend. They stand between the front and the backend, and so
//! see calls in their own ABI.

mod binding;
mod gates;

pub use binding::has_tools;
pub(crate) use binding::{bind, mend_lookups, set_aside};
pub use gates::{announcing, gated};
