//! `libmpi.so.40`, which stands in for Open MPI 3.0 to 5.0.
//!
//! A predefined handle is the address of an exported object. Any other is the canonical handle with
//! its top bit set, which no address has.

#[macro_use]
mod objects;
mod shortcuts;

use anympi_hub::abi::{
    Abi, HandleKind, MPI_COMM_SELF, MPI_COMM_WORLD, OPENMPI, OpenMpi, PREDEFINED_LIMIT,
};
use anympi_hub::aliases;
use anympi_hub::backends::{Family, Library};
use anympi_hub::bridge::OPEN_MPI_OBJECT_BIT as TOP_BIT;
use anympi_hub::dispatch::predefined::Predefined;
use anympi_hub::dispatch::{Codec, ExtentRule, Front, FrontCodec, PredefinedIntegers};
use anympi_hub::front::{Exported, TITLE, duplicate_attribute};

struct ThisFront;

static PREDEFINED: Predefined = Predefined::empty();

/// Only emulated handles, which are negative, have the next bit too.
const OWN_BITS: usize = TOP_BIT | TOP_BIT >> 1;

impl Codec for ThisFront {
    type Abi = OpenMpi;

    #[inline(always)]
    fn encode_handle(_: HandleKind, canonical: usize) -> usize {
        if canonical < PREDEFINED_LIMIT { PREDEFINED.word(canonical) } else { canonical | TOP_BIT }
    }

    #[inline(always)]
    fn decode_handle(kind: HandleKind, word: usize) -> usize {
        if word & TOP_BIT != 0 {
            return ((word << 1) as isize >> 1) as usize;
        }
        PREDEFINED.find(kind, word).unwrap_or_else(|| match kind {
            HandleKind::Op => objects::misspelt_operation(word),
            _ => 0,
        })
    }

    #[inline(always)]
    fn on_backend<A: Abi>(kind: HandleKind, word: usize) -> Option<usize> {
        match kind {
            HandleKind::Request => (TOP_BIT..OWN_BITS).contains(&word).then_some(word ^ TOP_BIT),
            // The bit is cut off together with the high half.
            _ if word & TOP_BIT != 0 && A::DESCRIPTION.bytes_of(kind) == 4 => Some(word),
            _ if word & TOP_BIT != 0 && kind != HandleKind::Info => Some(word ^ TOP_BIT),
            _ => shortcuts::on_backend(&PREDEFINED, kind, word),
        }
    }

    #[inline(always)]
    fn guess_request<A: Abi>(word: usize) -> (usize, isize) {
        (word ^ TOP_BIT, ((word ^ TOP_BIT) | word << 1) as isize)
    }

    #[inline(always)]
    fn requests_in_place<A: Abi>() -> Option<u32> {
        (A::DESCRIPTION.handle_bytes == 4).then_some((TOP_BIT >> 32) as u32)
    }

    #[inline(always)]
    fn adopt_request<A: Abi>(canonical: usize) -> usize {
        canonical | TOP_BIT
    }

    unsafe fn note_backends_handles() {
        // SAFETY: other threads may not use MPI's objects before init returns.
        unsafe { shortcuts::link(&PREDEFINED) };
    }
}

impl FrontCodec for ThisFront {
    const FRONT: &'static Front = &Front {
        abi: &OPENMPI,
        integers: &PredefinedIntegers::of(&OPENMPI),
        codec: &Self,
        family: Family::Openmpi,
        extents: ExtentRule::Markers,
        has_file_prefixes: false,
        version: [3, 1],
        default_handlers: &[MPI_COMM_WORLD, MPI_COMM_SELF],
        library_version,
    };
}

impl Exported for ThisFront {
    fn prepare() {
        let locate = |symbol: &std::ffi::CStr| {
            let object = PREDEFINED_OBJECTS.iter().find(|it| it.0.as_bytes() == symbol.to_bytes());
            object.map(|object| object.1.addr())
        };
        // SAFETY: no handle has been converted yet.
        unsafe { PREDEFINED.fill(&OPENMPI, locate) };
    }
}

fn library_version(backend: &Library) -> String {
    format!("Open MPI v5.0.11, package: {TITLE} over {backend}")
}

unsafe extern "C" fn copy_nothing(
    _: usize,
    _: i32,
    _: usize,
    _: usize,
    _: usize,
    flag: *mut i32,
) -> i32 {
    // SAFETY: the callers of a copy callback give it a flag to set.
    unsafe { *flag = 0 };
    0
}

extern "C" fn delete_nothing() -> i32 {
    0
}

aliases!(duplicate_attribute:
    OMPI_C_MPI_DUP_FN OMPI_C_MPI_COMM_DUP_FN OMPI_C_MPI_TYPE_DUP_FN OMPI_C_MPI_WIN_DUP_FN);
aliases!(copy_nothing:
    OMPI_C_MPI_NULL_COPY_FN OMPI_C_MPI_COMM_NULL_COPY_FN
    OMPI_C_MPI_TYPE_NULL_COPY_FN OMPI_C_MPI_WIN_NULL_COPY_FN);
aliases!(delete_nothing:
    OMPI_C_MPI_NULL_DELETE_FN OMPI_C_MPI_COMM_NULL_DELETE_FN
    OMPI_C_MPI_TYPE_NULL_DELETE_FN OMPI_C_MPI_WIN_NULL_DELETE_FN);

include!(concat!(env!("OUT_DIR"), "/exports.rs"));
