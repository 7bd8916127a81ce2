//! The variables and module procedures of Open MPI's Fortran libraries.

use anympi_hub::fortran::Sentinels;
use anympi_hub::{fortran_blocks, fortran_procedure, places};

fortran_blocks! {
    mpi_fortran_bottom_ 4 mpi_fortran_in_place_ 4
    mpi_fortran_status_ignore_ 24 mpi_fortran_statuses_ignore_ 24 mpi_fortran_errcodes_ignore_ 4
    mpi_fortran_argv_null_ 1 mpi_fortran_argvs_null_ 1
    mpi_fortran_unweighted_ 4 mpi_fortran_weights_empty_ 4
}

pub const SENTINELS: Sentinels = Sentinels {
    bottom: places![mpi_fortran_bottom_],
    in_place: places![mpi_fortran_in_place_],
    status_ignore: places![mpi_fortran_status_ignore_],
    statuses_ignore: places![mpi_fortran_statuses_ignore_],
    errcodes_ignore: places![mpi_fortran_errcodes_ignore_],
    argv_null: places![mpi_fortran_argv_null_],
    argvs_null: places![mpi_fortran_argvs_null_],
    unweighted: places![mpi_fortran_unweighted_],
    weights_empty: places![mpi_fortran_weights_empty_],
    buffer_automatic: &[],
};

// Open MPI 5.0 has moved these to the second module.
macro_rules! comparisons {
    ($($kind:literal)*) => {$(
        fortran_procedure!(is_equal: "__mpi_f08_types_MOD_ompi_", $kind, "_op_eq");
        fortran_procedure!(is_unequal: "__mpi_f08_types_MOD_ompi_", $kind, "_op_ne");
        fortran_procedure!(is_equal: "__mpi_types_MOD_ompi_", $kind, "_op_eq");
        fortran_procedure!(is_unequal: "__mpi_types_MOD_ompi_", $kind, "_op_ne");
    )*};
}
comparisons!("comm" "datatype" "errhandler" "file" "group" "info" "message" "op" "request" "session" "win");

macro_rules! sizes {
    ($($kind:literal $bytes:literal)*) => {$(
        sizes!($kind $bytes: "scalar" "r1" "r2" "r3" "r4" "r5" "r6" "r7" "r8" "r9" "r10" "r11" "r12" "r13" "r14" "r15");
    )*};
    ($kind:literal $bytes:literal: $($rank:literal)*) => {$(
        fortran_procedure!(size_is<$bytes>: "mpi_sizeof_", $kind, "_", $rank, "_");
        fortran_procedure!(size_is<$bytes>: "pmpi_sizeof_", $kind, "_", $rank, "_");
    )*};
}
sizes!("character" 1 "logical" 4 "int8" 1 "int16" 2 "int32" 4 "int64" 8);
sizes!("real32" 4 "real64" 8 "real128" 16 "complex32" 8 "complex64" 16 "complex128" 32);
