//! `libmpi_abi.so.1`. Its ABI is the canonical one, so its exports lead straight into the hub.

mod introspection;

use anympi_hub::abi::{MPI_COMM_SELF, STANDARD, Standard};
use anympi_hub::backends::{Family, Library};
use anympi_hub::dispatch::{Codec, ExtentRule, Front, FrontCodec, PredefinedIntegers};
use anympi_hub::front::{Exported, TITLE};

struct ThisFront;

impl Codec for ThisFront {
    type Abi = Standard;
}

impl FrontCodec for ThisFront {
    const FRONT: &'static Front = &Front {
        abi: &STANDARD,
        integers: &PredefinedIntegers::of(&STANDARD),
        codec: &Self,
        family: Family::Standard,
        extents: ExtentRule::Padded,
        has_file_prefixes: true,
        version: [5, 0],
        default_handlers: &[MPI_COMM_SELF],
        library_version,
    };
}

impl Exported for ThisFront {}

/// Bindings read the vendor from the start.
fn library_version(backend: &Library) -> String {
    let room = STANDARD.limits.max_library_version_string - TITLE.len() - 2;
    let theirs = backend.version.trim_end();
    format!("{}\n{TITLE}", &theirs[..theirs.floor_char_boundary(room)])
}

include!(concat!(env!("OUT_DIR"), "/exports.rs"));
