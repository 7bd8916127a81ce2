//! What is particular to Fortran, as gfortran compiles it. The generated entries take care of the
//! calling convention, and then call the same stubs as C does, for a codec whose handles are integers.

mod attributes;
mod callbacks;
mod codec;
pub(crate) mod entries;
mod places;
pub mod procedures;
mod scalars;
mod sections;
mod sentinels;
mod texts;

pub(crate) use codec::Fortran;
pub use codec::FortranFront;
pub use places::Sentinels;
