//! What nearly every module above `dispatch` needs. All of it is from there or below.

pub use crate::dispatch::arguments::{
    self, Number, Outputs, non_null, null_pointer, output, require,
};
pub use crate::dispatch::{Demand, Error, Front, Function, MPI, Result, raised, stop};
pub use crate::dispatch::{backend, has, has_quirk, has_started, has_world, library};
pub use crate::support::{Lock, Map, map};
pub use anympi_abi::*;
pub use anympi_backends::Quirk;
pub use std::ffi::{CStr, CString, c_char, c_int, c_void};
pub use std::mem::transmute;
pub use std::ptr::{null, null_mut};
