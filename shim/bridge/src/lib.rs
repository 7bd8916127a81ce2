//! What a front, its Fortran libraries and the command must agree on.

pub mod blocks;
mod integers;
mod services;

pub use integers::{Integers, LOWEST_OWN, OFFSET, OPEN_MPI_OBJECT_BIT};
pub use services::{Call, Measure, Placed, Section, Services, Spanning, Use};
