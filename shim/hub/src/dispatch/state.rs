//! Which backend is loaded, and how far it has come.

use super::{BACKEND, Entry, Function};
use anympi_backends::{Library, Quirk};
use std::sync::OnceLock;
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};

pub static LIBRARY: OnceLock<Library> = OnceLock::new();
/// The process in which the backend was first started, in the world model or by a session.
pub static STARTED: OnceLock<u32> = OnceLock::new();
/// Whether the backend is between its own `MPI_Init` and `MPI_Finalize`.
pub static HAS_WORLD: AtomicBool = AtomicBool::new(false);

pub fn library() -> &'static Library {
    LIBRARY.get().expect("no stub runs before the backend is loaded")
}

/// Whether the backend's own function is in use.
#[inline]
pub fn has(function: Function) -> bool {
    BACKEND.entry(function) != Entry::NONE
}

pub fn has_quirk(quirk: Quirk) -> bool {
    library().quirks.has(quirk)
}

pub fn has_world() -> bool {
    HAS_WORLD.load(SeqCst)
}

pub fn has_started() -> bool {
    STARTED.get().is_some()
}
