//! `libmpi_abi.so.1`. Its ABI is the canonical one, so its exports lead straight into the hub.

mod fortran;
mod introspection;

use anympi_hub::abi::{MPI_COMM_SELF, STANDARD, Standard};
use anympi_hub::backends::{Family, Library};
use anympi_hub::front::{Front, Manner, Rule, TITLE};
use anympi_hub::side::Side;
use anympi_hub::table::{ENTRANCE, Entry, Function};

struct ThisFront;

impl Side for ThisFront {
    type Abi = Standard;
}

impl Front for ThisFront {
    const DIALECT: &'static Self = &Self;
    const FORTRAN_SENTINELS: anympi_hub::fortran::Sentinels = fortran::SENTINELS;
    const MANNER: &'static Manner = &Manner {
        family: Family::Standard,
        extents: Rule::Padded,
        version: [5, 0],
        default_handlers: &[MPI_COMM_SELF],
        library_version,
    };

    fn export(function: Function) -> Entry {
        ENTRANCE.entry(function)
    }
}

/// Bindings read the vendor from the start.
fn library_version(backend: &Library) -> String {
    let room = STANDARD.limits.max_library_version_string - TITLE.len() - 2;
    let theirs = backend.version.trim_end();
    format!("{}\n{TITLE}", &theirs[..theirs.floor_char_boundary(room)])
}

include!(concat!(env!("OUT_DIR"), "/exports.rs"));
