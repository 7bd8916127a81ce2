//! The small procedures that the vendors' Fortran libraries have beside MPI's functions.

use super::scalars::set_ierror;
use crate::prelude::*;

type Unused = usize;

pub unsafe extern "C" fn duplicate<T: Copy>(
    _: Unused,
    _: Unused,
    _: Unused,
    old: &T,
    new: *mut T,
    flag: *mut c_int,
    ierror: *mut c_int,
) {
    (*new, *flag) = (*old, 1);
    set_ierror(ierror, 0);
}

pub unsafe extern "C" fn copy_nothing(
    _: Unused,
    _: Unused,
    _: Unused,
    _: Unused,
    _: Unused,
    flag: *mut c_int,
    ierror: *mut c_int,
) {
    *flag = 0;
    set_ierror(ierror, 0);
}

pub unsafe extern "C" fn delete_nothing(
    _: Unused,
    _: Unused,
    _: Unused,
    _: Unused,
    ierror: *mut c_int,
) {
    set_ierror(ierror, 0);
}

/// `MPI_F_sync_reg` only has to be a call, and `MPI_CONVERSION_FN_NULL` only an address.
pub extern "C" fn do_nothing() {}

pub unsafe extern "C" fn size_is<const BYTES: c_int>(
    _: Unused,
    size: *mut c_int,
    ierror: *mut c_int,
) {
    *size = BYTES;
    set_ierror(ierror, 0);
}

pub extern "C" fn is_equal(one: &c_int, other: &c_int) -> c_int {
    (one == other).into()
}

pub extern "C" fn is_unequal(one: &c_int, other: &c_int) -> c_int {
    (one != other).into()
}

/// Exports one of this module's functions under a name that is joined from `$part`s.
#[macro_export]
macro_rules! fortran_procedure {
    ($function:ident $(<$argument:tt>)?: $($part:expr),*) => {
        const _: () = {
            #[unsafe(naked)]
            #[unsafe(export_name = concat!($($part),*))]
            unsafe extern "C" fn export() {
                $crate::backends::jump_to!($crate::fortran::procedures::$function $(::<$argument>)?)
            }
        };
    };
}

/// Exports what every front has, in each spelling, and in `mpi_f08`'s module of callbacks.
#[macro_export]
macro_rules! common_fortran_procedures {
    () => {
        $crate::common_fortran_procedures! {
            [duplicate<isize>] "comm_dup_fn" "COMM_DUP_FN"
            [duplicate<isize>] "type_dup_fn" "TYPE_DUP_FN"
            [duplicate<isize>] "win_dup_fn" "WIN_DUP_FN"
            [duplicate<i32>] "dup_fn" "DUP_FN"
            [copy_nothing] "comm_null_copy_fn" "COMM_NULL_COPY_FN"
            [copy_nothing] "type_null_copy_fn" "TYPE_NULL_COPY_FN"
            [copy_nothing] "win_null_copy_fn" "WIN_NULL_COPY_FN"
            [copy_nothing] "null_copy_fn" "NULL_COPY_FN"
            [delete_nothing] "comm_null_delete_fn" "COMM_NULL_DELETE_FN"
            [delete_nothing] "type_null_delete_fn" "TYPE_NULL_DELETE_FN"
            [delete_nothing] "win_null_delete_fn" "WIN_NULL_DELETE_FN"
            [delete_nothing] "null_delete_fn" "NULL_DELETE_FN"
            [do_nothing] "conversion_fn_null" "CONVERSION_FN_NULL"
            [do_nothing] "conversion_fn_null_c" "CONVERSION_FN_NULL_C"
            [do_nothing] "f_sync_reg" "F_SYNC_REG"
        }
        $crate::common_fortran_procedures!(@sync "mpi" "pmpi" "pmpir");
        $crate::fortran_procedure!(do_nothing: "pmpi_f_sync_reg_");
    };
    (@sync $($start:literal)*) => {$(
        $crate::fortran_procedure!(do_nothing: $start, "_f_sync_reg_f08_");
        $crate::fortran_procedure!(do_nothing: $start, "_f_sync_reg_f08ts_");
    )*};
    ($([$($function:tt)*] $lower:literal $upper:literal)*) => {$(
        $crate::fortran_procedure!($($function)*: "mpi_", $lower);
        $crate::fortran_procedure!($($function)*: "mpi_", $lower, "_");
        $crate::fortran_procedure!($($function)*: "mpi_", $lower, "__");
        $crate::fortran_procedure!($($function)*: "MPI_", $upper);
        $crate::fortran_procedure!($($function)*: "__mpi_f08_callbacks_MOD_mpi_", $lower);
    )*};
}
