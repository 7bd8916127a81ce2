//! Fortran's logicals, indices and error codes.

use super::codec::FortranCodec;
use crate::dispatch::Encoded;
use crate::marshal::lengths;
use crate::prelude::*;

/// It is optional in `mpi_f08`.
#[inline(always)]
pub unsafe fn set_ierror(ierror: *mut c_int, code: c_int) {
    if !ierror.is_null() {
        *ierror = code;
    }
}

#[inline(always)]
pub unsafe fn make_logical(flag: *mut c_int) {
    *flag = (*flag != 0).into();
}

/// `MPI_UNDEFINED` stays as it is.
#[inline(always)]
pub unsafe fn count_from_one(indices: *mut c_int, count: c_int) {
    for position in 0..lengths::length(count) {
        *indices.add(position) += c_int::from(*indices.add(position) >= 0);
    }
}

pub unsafe fn widened(addresses: *const c_int, count: c_int) -> Vec<Aint> {
    (0..lengths::length(count)).map(|position| *addresses.add(position) as Aint).collect()
}

/// An invalid communicator is reported by the call itself.
pub fn is_root<O: FortranCodec>(root: Encoded<O, Rank>, comm: Encoded<O, Comm>) -> bool {
    comm.decode() != MPI_COMM_NULL
        && lengths::is_rank(root.decode(), comm.decode()).unwrap_or(false)
}
