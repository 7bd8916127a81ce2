//! Leads from the address of a predefined object straight to the backend's handle.

use anympi_hub::abi::{HandleKind, MPI_COMM_SELF, MPI_COMM_WORLD, cold_path};
use anympi_hub::dispatch::predefined::{OF_BACKEND, Predefined, SLOTS, is_hashed};
use anympi_hub::support::Settled;

/// By the perfect hash of the addresses: the address again, and the backend's handle.
static SHORTCUTS: [[Settled<usize>; SLOTS]; 2] = [const { [const { Settled::new(0) }; _] }; _];

/// No other thread may be converting yet.
pub unsafe fn link(front: &Predefined) {
    for (_, ours, backends) in front.beside_backends().filter(|it| is_hashed(it.0)) {
        // SAFETY: the caller's.
        unsafe {
            SHORTCUTS[1][front.slot(ours)].set(backends);
            SHORTCUTS[0][front.slot(ours)].set(ours);
        }
    }
}

/// For a datatype, an operation or a communicator.
#[inline(always)]
pub fn on_backend(front: &Predefined, kind: HandleKind, word: usize) -> Option<usize> {
    if is_hashed(kind) {
        let slot = front.slot(word);
        return (*SHORTCUTS[0][slot] == word).then(|| *SHORTCUTS[1][slot]);
    }
    if kind == HandleKind::Comm && word == front.word(MPI_COMM_WORLD.0) {
        return Some(OF_BACKEND.word(MPI_COMM_WORLD.0));
    }
    cold_path();
    let is_self = kind == HandleKind::Comm && word == front.word(MPI_COMM_SELF.0);
    is_self.then(|| OF_BACKEND.word(MPI_COMM_SELF.0))
}
