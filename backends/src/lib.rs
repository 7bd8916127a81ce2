//! Finds, identifies and loads the real MPI library.

pub mod arch;
pub mod elf;
mod environment;
mod error;
pub mod joining;
pub mod launcher;
mod library;
pub mod loader_path;
pub mod neighbours;
mod quirks;
pub mod rebind;
pub mod search;
pub mod settings;
mod vendor;

pub use anympi_linkage::Family;
pub use error::{Error, Problem};
pub use library::{Library, release_in};
pub use quirks::{Quirk, Quirks};
pub use vendor::Vendor;
