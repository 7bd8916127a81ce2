//! One module for each thing that the generator writes.

mod adapters;
mod callers;
mod coverage;
mod descriptions;
mod exports;
mod fortran;
mod header;
mod hub;
mod introspection;
mod libraries;
mod narrow;
mod quirks;
mod repeats;
mod rust;
mod stubs;
mod tables;
mod tracers;

pub use coverage::coverage;
pub use descriptions::descriptions;
pub use exports::exports;
pub use fortran::{fortran, fortran_blocks, fortran_files};
pub use header::{header, prototype};
pub use introspection::{json, tables as introspection};
pub use libraries::{library_files, library_names};
pub use quirks::quirks;

pub use hub::hub;
