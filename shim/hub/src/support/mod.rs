//! Containers that know nothing of MPI.

mod slab;
mod sync;
mod words;

pub use slab::Slab;
pub use sync::{Lock, Map, Settled, assert_unlocked, lasting, map};
pub use words::Words;

/// What `tests/on_loom` replaces, for the modules that it checks.
pub(crate) use std::sync::atomic;

impl Words {
    pub(crate) const fn new() -> Self {
        Self {
            start: atomic::AtomicPtr::new(std::ptr::dangling_mut()),
            length: atomic::AtomicUsize::new(0),
            capacity: atomic::AtomicUsize::new(0),
        }
    }
}
