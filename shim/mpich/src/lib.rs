//! `libmpi.so.12`, which stands in for MPICH 3.1 to 5.0 and for Intel MPI.
//!
//! A handle has 32 bits: two that say how MPICH stores the object, four for its kind, and an index.
//! A backend's handle of that form passes as it is. Any other gets an index into our table, under the
//! two bits that MPICH uses only for its null handles.

mod table;

use anympi_hub::abi::{
    Abi, HandleKind, MPI_COMM_SELF, MPI_COMM_WORLD, MPICH, Mpich, PREDEFINED_LIMIT,
};
use anympi_hub::aliases;
use anympi_hub::backends::{Family, Library};
use anympi_hub::dispatch::predefined::{OF_BACKEND, Predefined};
use anympi_hub::dispatch::{Codec, ExtentRule, Front, FrontCodec, PredefinedIntegers};
use anympi_hub::front::{Exported, TITLE, duplicate_attribute};
use std::ffi::CStr;
use table::{null, objects, requests};

struct ThisFront;

static PREDEFINED: Predefined = Predefined::empty();

#[inline(always)]
fn is_request(kind: HandleKind) -> bool {
    matches!(kind, HandleKind::Request | HandleKind::Message)
}

/// Whether MPICH could have made this handle for an object of the program's. A file is a pointer.
#[inline(always)]
fn passes_as_it_is(kind: HandleKind, bits: usize) -> bool {
    // MPICH has built-in requests for what is complete at once.
    let is_built_in =
        || kind == HandleKind::Request && OF_BACKEND.word(kind.null()) == null(kind) as usize;
    let is_made = bits & !0xc3ff_ffff == null(kind) as usize
        && (bits >> 31 != 0 || is_built_in() && bits >> 30 != 0);
    kind == HandleKind::File || (is_made && PREDEFINED.find(kind, bits).is_none())
}

/// `enter` gives the handle of an object that needs the table.
#[inline(always)]
fn encode(
    kind: HandleKind,
    canonical: usize,
    enter: impl FnOnce(HandleKind, usize) -> u32,
) -> usize {
    match canonical {
        ..PREDEFINED_LIMIT if kind == HandleKind::Request => null(kind) as usize,
        ..PREDEFINED_LIMIT => PREDEFINED.word(canonical),
        _ if passes_as_it_is(kind, canonical) => canonical,
        _ if is_request(kind) => requests::intern(canonical) as usize,
        _ => enter(kind, canonical) as usize,
    }
}

/// Stands for a handle that is freed or of another kind. Open MPI looks into some objects before it
/// checks for a null pointer.
#[inline(always)]
fn invalid(kind: HandleKind) -> usize {
    match kind {
        HandleKind::Comm | HandleKind::Datatype | HandleKind::Group | HandleKind::Op => kind.null(),
        // MPI_INFO_NULL is no error. This is negative like emulated objects, and is none of them.
        HandleKind::Info => usize::MAX,
        _ => 0,
    }
}

/// Whether the backend's handles are MPICH's, so that those of objects pass as they are.
const fn is_alike<A: Abi>() -> bool {
    A::DESCRIPTION.handle_bytes == MPICH.handle_bytes
}

impl Codec for ThisFront {
    type Abi = Mpich;

    #[inline(always)]
    fn encode_handle(kind: HandleKind, canonical: usize) -> usize {
        encode(kind, canonical, objects::intern)
    }

    #[inline(always)]
    fn decode_handle(kind: HandleKind, word: usize) -> usize {
        let in_table = match kind {
            HandleKind::File => None,
            _ if is_request(kind) => requests::get(word as u32),
            _ => objects::get(kind, word as u32),
        };
        (in_table.or_else(|| PREDEFINED.find(kind, word)))
            .unwrap_or_else(|| if passes_as_it_is(kind, word) { word } else { invalid(kind) })
    }

    #[inline(always)]
    fn on_backend<A: Abi>(kind: HandleKind, word: usize) -> Option<usize> {
        let as_it_is = (is_alike::<A>() && word >> 31 != 0).then_some(word);
        match kind {
            HandleKind::Request if is_alike::<A>() => (word >> 30 != 0).then_some(word),
            HandleKind::Request => requests::on_backend(word as u32),
            // Some predefined datatypes have the top bit too.
            HandleKind::Datatype | HandleKind::Op => {
                objects::on_backend(kind, word as u32).or(as_it_is)
            }
            _ => as_it_is.or_else(|| objects::on_backend(kind, word as u32)),
        }
    }

    unsafe fn note_backends_handles() {
        // Of two with the same low bits the later is found. Collectives in place take the null datatype, which is
        // more common than `MPI_FLOAT_INT`.
        let null_datatype =
            PREDEFINED.beside_backends().filter(|it| it.1 == null(HandleKind::Datatype) as usize);
        for (kind, ours, backends) in PREDEFINED.beside_backends().chain(null_datatype) {
            match kind {
                HandleKind::Request => requests::link_null(backends),
                HandleKind::Comm
                | HandleKind::Datatype
                | HandleKind::Group
                | HandleKind::Op
                | HandleKind::Win => objects::link_predefined(kind, ours as u32, backends),
                _ => {}
            }
        }
    }

    #[inline(always)]
    fn guess_request<A: Abi>(word: usize) -> (usize, isize) {
        if is_alike::<A>() {
            return (word, (word >> 30) as isize - 1);
        }
        let backends = requests::guess(word as u32);
        (backends as usize, backends)
    }

    #[inline(always)]
    fn requests_in_place<A: Abi>() -> Option<u32> {
        is_alike::<A>().then_some(0)
    }

    #[inline(always)]
    fn adopt_request<A: Abi>(canonical: usize) -> usize {
        if is_alike::<A>() { canonical } else { requests::intern(canonical) as usize }
    }

    #[inline(always)]
    fn adopt_handle(kind: HandleKind, canonical: usize) -> usize {
        encode(kind, canonical, objects::acquire)
    }

    #[inline(always)]
    fn release_handle(kind: HandleKind, word: usize) {
        if !is_request(kind) && kind != HandleKind::File {
            objects::release(kind, word as u32);
        }
    }

    #[inline]
    fn lend_handle(kind: HandleKind, canonical: usize) -> (usize, bool) {
        let mut is_acquired = false;
        let word = encode(kind, canonical, |kind, canonical| {
            objects::recent(kind, canonical).unwrap_or_else(|| {
                is_acquired = true;
                objects::acquire(kind, canonical)
            })
        });
        (word, is_acquired)
    }

    fn stored_sentinel(index: usize) -> usize {
        PREDEFINED.sentinel(index)
    }
}

impl FrontCodec for ThisFront {
    const FRONT: &'static Front = &Front {
        abi: &MPICH,
        integers: &PredefinedIntegers::of(&MPICH),
        codec: &Self,
        family: Family::Mpich,
        extents: ExtentRule::Padded,
        has_file_prefixes: true,
        version: [5, 0],
        default_handlers: &[MPI_COMM_SELF, MPI_COMM_WORLD],
        library_version,
    };
}

impl Exported for ThisFront {
    fn prepare() {
        let locate = |symbol: &CStr| {
            let variable = match symbol.to_bytes() {
                b"MPI_UNWEIGHTED" => &MPI_UNWEIGHTED,
                b"MPI_WEIGHTS_EMPTY" => &MPI_WEIGHTS_EMPTY,
                _ => &MPI_T_PVAR_ALL_HANDLES,
            };
            Some(std::ptr::from_ref(variable).addr())
        };
        // SAFETY: no handle has been converted yet.
        unsafe { PREDEFINED.fill(&MPICH, locate) };
    }
}

fn library_version(backend: &Library) -> String {
    format!("MPICH Version:      5.0.2\nMPICH Device:       {TITLE} over {backend}\n")
}

static SENTINELS: [i32; 3] = [0; 3];
#[unsafe(no_mangle)]
static MPI_UNWEIGHTED: &i32 = &SENTINELS[0];
#[unsafe(no_mangle)]
static MPI_WEIGHTS_EMPTY: &i32 = &SENTINELS[1];
#[unsafe(no_mangle)]
static MPI_T_PVAR_ALL_HANDLES: &i32 = &SENTINELS[2];

aliases!(duplicate_attribute: MPIR_Dup_fn);

include!(concat!(env!("OUT_DIR"), "/exports.rs"));
