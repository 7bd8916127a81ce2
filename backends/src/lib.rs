//! Finds, identifies and loads the real MPI library.

pub mod arch;
pub mod elf;
mod error;
mod faults;
pub mod launcher;
mod library;
pub mod loader_path;
pub mod neighbours;
pub mod rebind;
pub mod search;
pub mod settings;
mod vendor;

pub use anympi_linkage::Family;
pub use error::{Error, Problem};
pub use faults::{is_faulty, makes_handlers_before_init, may_swallow_errors};
pub use library::Library;
pub use vendor::Vendor;
