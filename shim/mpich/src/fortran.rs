//! The variables and module procedures of MPICH's Fortran library.

use anympi_hub::fortran::Sentinels;
use anympi_hub::{fortran_blocks, fortran_procedure, places};

fortran_blocks! {
    mpipriv1_ 28 mpipriv2_ 24 mpiprivc_ 2 mpifcmb5_ 4 mpifcmb9_ 4 mpifcmba_ 4
    MPIR_F08_MPI_BOTTOM 4 MPIR_F08_MPI_IN_PLACE 4
    MPIR_F08_MPI_STATUS_IGNORE_OBJ 20 MPIR_F08_MPI_STATUSES_IGNORE_OBJ 20
    __mpi_f08_link_constants_MOD_mpi_errcodes_ignore 4
    __mpi_f08_link_constants_MOD_mpi_argv_null 1
    __mpi_f08_link_constants_MOD_mpi_argvs_null 1
    __mpi_f08_link_constants_MOD_mpi_unweighted 4
    __mpi_f08_link_constants_MOD_mpi_weights_empty 4
    __mpi_f08_link_constants_MOD_mpi_buffer_automatic 4
}

pub const SENTINELS: Sentinels = Sentinels {
    bottom: places![mpipriv1_, MPIR_F08_MPI_BOTTOM],
    in_place: places![mpipriv1_ + 4, MPIR_F08_MPI_IN_PLACE],
    status_ignore: places![mpipriv1_ + 8, MPIR_F08_MPI_STATUS_IGNORE_OBJ],
    statuses_ignore: places![mpipriv2_, MPIR_F08_MPI_STATUSES_IGNORE_OBJ],
    errcodes_ignore: places![mpipriv2_ + 20, __mpi_f08_link_constants_MOD_mpi_errcodes_ignore],
    argv_null: places![mpiprivc_ + 1, __mpi_f08_link_constants_MOD_mpi_argv_null],
    argvs_null: places![mpiprivc_, __mpi_f08_link_constants_MOD_mpi_argvs_null],
    unweighted: places![mpifcmb5_, __mpi_f08_link_constants_MOD_mpi_unweighted],
    weights_empty: places![mpifcmb9_, __mpi_f08_link_constants_MOD_mpi_weights_empty],
    buffer_automatic: places![mpifcmba_, __mpi_f08_link_constants_MOD_mpi_buffer_automatic],
};

macro_rules! comparisons {
    ($($kind:literal)*) => {$(
        comparisons!(is_equal $kind "eq");
        comparisons!(is_unequal $kind "neq");
    )*};
    ($function:ident $kind:literal $word:literal) => {
        fortran_procedure!($function: "__mpi_constants_MOD_", $kind, $word);
        fortran_procedure!($function: "__mpi_f08_types_MOD_mpi_", $kind, "_", $word);
        fortran_procedure!($function: "__mpi_f08_types_MOD_mpi_", $kind, "_f08_", $word, "_f");
        fortran_procedure!($function: "__mpi_f08_types_MOD_mpi_", $kind, "_f_", $word, "_f08");
    };
}
comparisons!("comm" "datatype" "errhandler" "file" "group" "info" "message" "op" "request" "session" "win");

macro_rules! sizes {
    ($start:literal: $($kind:literal $bytes:literal)*) => {
        $(fortran_procedure!(size_is<$bytes>: $start, $kind);)*
    };
}
sizes!("__mpi_sizeofs_MOD_mpi_sizeof_":
    "ch" 1 "chv" 1 "l" 4 "lv" 4 "r" 4 "rv" 4 "d" 8 "dv" 8 "cx" 8 "cxv" 8
    "i" 4 "iv" 4 "i1" 1 "i1v" 1 "i2" 2 "i2v" 2 "i8" 8 "i8v" 8);
sizes!("__mpi_f08_types_MOD_mpi_sizeof_":
    "character" 1 "logical" 4 "xint8" 1 "xint16" 2 "xint32" 4 "xint64" 8
    "xreal32" 4 "xreal64" 8 "xreal128" 16 "xcomplex32" 8 "xcomplex64" 16 "xcomplex128" 32);

/// MPICH 4.0 has the two status converters as module procedures.
mod statuses {
    unsafe extern "C" fn copy(from: &[i32; 5], to: &mut [i32; 5], ierror: Option<&mut i32>) {
        *to = *from;
        ierror.into_iter().for_each(|ierror| *ierror = 0);
    }
    anympi_hub::aliases!(copy: __mpi_f08_types_MOD_mpi_status_f082f __mpi_f08_types_MOD_mpi_status_f2f08);
}
