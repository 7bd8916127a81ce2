//! All that the fronts share, in layers. `docs/architecture.md` gives the overview.
//!
//! An `unsafe fn` here that takes the arguments of an MPI function has that function's contract:
//! its pointers are as the standard requires.

#![allow(unsafe_op_in_unsafe_fn, clippy::missing_safety_doc)]
// The standard decides how many arguments a function has.
#![allow(clippy::too_many_arguments)]

mod chapters;
pub mod dispatch;
mod entries;
mod errors;
pub mod front;
mod marshal;
mod objects;
mod prelude;
pub mod support;

pub use anympi_abi as abi;
pub use anympi_backends as backends;
pub use anympi_bridge as bridge;
