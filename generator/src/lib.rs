//! Reads and checks the spec (`spec/README.md` gives its format), and emits what follows from it.
//! The generator knows kinds of parameter, never the names of functions.

pub mod abi;
mod build;
mod check;
pub mod emit;
mod files;
pub mod fortran;
pub mod function;
pub mod kind;
pub mod libraries;
mod parse;
pub mod quirks;
mod spec;

pub use build::{build, build_front, build_texts};
pub use files::Error;
pub use spec::Spec;
