//! What is particular to Fortran, as gfortran compiles it. The generated entries take care of the
//! calling convention, and then call the same stubs as C does, for a side whose handles are integers.

pub(crate) mod attributes;
pub(crate) mod callbacks;
pub mod procedures;
pub(crate) mod sections;
pub(crate) mod sentinels;
mod side;
pub(crate) mod texts;

pub use sentinels::Sentinels;
pub(crate) use side::{Fortran, FortranSide};

use crate::crossing::Raw;
use crate::prelude::*;
use crate::table::Table;

/// The stubs from the front's Fortran side.
pub(crate) static STUBS: Table = Table::empty();

/// It is optional in `mpi_f08`.
#[inline(always)]
pub(crate) unsafe fn set_ierror(ierror: *mut c_int, code: c_int) {
    if !ierror.is_null() {
        *ierror = code;
    }
}

#[inline(always)]
pub(crate) unsafe fn make_logical(flag: *mut c_int) {
    *flag = (*flag != 0).into();
}

/// `MPI_UNDEFINED` stays as it is.
#[inline(always)]
pub(crate) unsafe fn count_from_one(indices: *mut c_int, count: c_int) {
    for position in 0..crate::shape::length(count) {
        *indices.add(position) += c_int::from(*indices.add(position) >= 0);
    }
}

pub(crate) unsafe fn widened(addresses: *const c_int, count: c_int) -> Vec<Aint> {
    (0..crate::shape::length(count)).map(|position| *addresses.add(position) as Aint).collect()
}

/// An invalid communicator is reported by the call itself.
pub(crate) fn is_root<O: FortranSide>(root: Raw<O, Rank>, comm: Raw<O, Comm>) -> bool {
    comm.decode() != MPI_COMM_NULL
        && crate::shape::is_rank(root.decode(), comm.decode()).unwrap_or(false)
}
