//! Containers that know nothing of MPI.

mod slab;
mod sync;
mod words;

pub use slab::Slab;
pub use sync::{Lock, Map, Settled, assert_unlocked, lasting, map};
pub use words::Words;
