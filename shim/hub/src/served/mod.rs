//! The functions that the spec marks `hub` or `local`, by chapter. One generic function serves both
//! forms of a `large` entry, and all the entries that name it with `by`.

mod abi;
mod attributes;
mod communicators;
mod constructors;
mod datareps;
mod datatypes;
mod errors;
pub mod gpu;
mod infos;
pub mod integers;
pub mod keyvals;
pub mod lifecycle;
mod names;
mod reductions;
mod requests;
mod spawn;
mod statuses;
mod tools;
mod windows;

pub use abi::*;
pub use attributes::*;
pub use communicators::*;
pub use constructors::*;
pub use datareps::*;
pub use datatypes::*;
pub use errors::*;
pub use infos::*;
pub use integers::{fromint, toint};
pub use keyvals::{comm_create_keyval, type_create_keyval, win_create_keyval};
pub use lifecycle::*;
pub use names::*;
pub use reductions::*;
pub use requests::*;
pub use spawn::*;
pub use statuses::*;
pub use tools::*;
pub use windows::*;
