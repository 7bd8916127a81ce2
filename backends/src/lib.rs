//! Finds, identifies and loads the real MPI library.

pub mod arch;
pub mod elf;
mod error;
mod family;
mod faults;
pub mod launcher;
mod library;
pub mod loader_path;
pub mod neighbours;
pub mod rebind;
pub mod search;
pub mod settings;

pub use error::{Error, Problem};
pub use family::{Family, Vendor};
pub use faults::{is_faulty, makes_handlers_before_init, may_swallow_errors};
pub use library::Library;
