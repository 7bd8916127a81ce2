//! All that the fronts share. `docs/architecture.md` gives the overview.
//!
//! An `unsafe fn` here that takes the arguments of an MPI function has that function's contract:
//! its pointers are as the standard requires.

#![allow(unsafe_op_in_unsafe_fn, clippy::missing_safety_doc)]
// The standard decides how many arguments a function has.
#![allow(clippy::too_many_arguments)]

mod argument;
mod crossing;
mod datatypes;
mod errors;
mod fill;
pub mod fortran;
pub mod front;
mod generated;
mod large;
mod own;
mod served;
mod shape;
pub mod shared;
pub mod side;
mod start;
pub mod table;
mod trace;
mod trampoline;

pub use anympi_abi as abi;
pub use anympi_backends as backends;

/// What nearly every module needs.
mod prelude {
    pub use crate::argument::Number;
    pub use crate::errors::{Error, Result};
    pub use crate::generated::Function;
    pub use crate::shared::Shared;
    pub use crate::start::{backend, front, has, library};
    pub use crate::table::{BACKEND, HUB};
    pub use anympi_abi::*;
    pub use std::ffi::{CStr, CString, c_char, c_int, c_void};
    pub use std::mem::transmute;
    pub use std::ptr::{null, null_mut};
}
