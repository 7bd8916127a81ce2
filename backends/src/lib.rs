//! Finds, identifies and loads the real MPI library.

mod ancestors;
pub mod arch;
pub mod cray;
pub mod elf;
mod environment;
mod error;
pub mod joining;
pub mod launcher;
mod launchers;
mod library;
pub mod loader_path;
pub mod neighbours;
mod preload;
mod quirks;
pub mod rebind;
pub mod search;
pub mod settings;
pub mod tools;
mod vendor;

pub use anympi_linkage::Family;
pub use error::{Error, Problem};
pub use library::{Library, open_for_tools, release_in};
pub use quirks::{Quirk, Quirks};
pub use vendor::Vendor;
