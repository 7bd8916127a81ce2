//! The common blocks that our own `mpif.h` and modules declare.

use anympi_hub::fortran::Sentinels;
use anympi_hub::{fortran_blocks, places};

fortran_blocks! {
    anympi_bottom_ 4 anympi_in_place_ 4 anympi_status_ignore_ 32 anympi_statuses_ignore_ 32
    anympi_errcodes_ignore_ 4 anympi_argv_null_ 1 anympi_argvs_null_ 1
    anympi_unweighted_ 4 anympi_weights_empty_ 4 anympi_buffer_automatic_ 4
}

pub const SENTINELS: Sentinels = Sentinels {
    bottom: places![anympi_bottom_],
    in_place: places![anympi_in_place_],
    status_ignore: places![anympi_status_ignore_],
    statuses_ignore: places![anympi_statuses_ignore_],
    errcodes_ignore: places![anympi_errcodes_ignore_],
    argv_null: places![anympi_argv_null_],
    argvs_null: places![anympi_argvs_null_],
    unweighted: places![anympi_unweighted_],
    weights_empty: places![anympi_weights_empty_],
    buffer_automatic: places![anympi_buffer_automatic_],
};
