//! Containers that know nothing of MPI.

mod slab;
mod sync;

pub use slab::Slab;
pub use sync::{Lock, Map, Settled, lasting, map};
