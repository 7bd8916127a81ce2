//! `libmpi.so.12`, which stands in for MPICH 3.1 to 5.0 and for Intel MPI.
//!
//! A handle has 32 bits: two that say how MPICH stores the object, four for its kind, and an index.
//! A backend's handle of that form passes as it is. Any other gets an index into our table, under the
//! two bits that MPICH uses only for its null handles.

mod table;

use anympi_hub::abi::{
    Abi, HandleKind, MPI_COMM_SELF, MPI_COMM_WORLD, MPICH, Mpich, PREDEFINED_LIMIT, Source,
};
use anympi_hub::backends::{Family, Library};
use anympi_hub::dispatch::predefined::{OF_BACKEND, Predefined};
use anympi_hub::dispatch::{Codec, ExtentRule, Front, FrontCodec, PredefinedIntegers};
use anympi_hub::front::{Exported, TITLE, duplicate_attribute};
use anympi_hub::{aliases, vendor_methods};
use std::ffi::CStr;
use table::Key;

struct ThisFront;

static PREDEFINED: Predefined = Predefined::empty();

/// The null handle of each kind, which is also the kind's bits.
const NULLS: [usize; HandleKind::ALL.len()] = {
    let (mut nulls, mut index) = ([0; HandleKind::ALL.len()], 0);
    while index < nulls.len() {
        if let Source::Number(null) = MPICH.handle(HandleKind::ALL[index].null()).unwrap().source {
            nulls[index] = null;
        }
        index += 1;
    }
    nulls
};

#[inline(always)]
fn first_in_table(kind: HandleKind) -> usize {
    NULLS[kind as usize] + 1
}

/// Whether MPICH could have made this handle for an object of the program's. A file is a pointer.
#[inline(always)]
fn passes_as_it_is(kind: HandleKind, bits: usize) -> bool {
    // MPICH has built-in requests for what is complete at once.
    let is_built_in =
        kind == HandleKind::Request && OF_BACKEND.word(kind.null()) == NULLS[kind as usize];
    let is_made = bits & !0xc3ff_ffff == NULLS[kind as usize]
        && (bits >> 31 != 0 || is_built_in && bits >> 30 != 0);
    kind == HandleKind::File || (is_made && PREDEFINED.find(kind, bits).is_none())
}

/// `index` gives the place in the table, for a handle that needs one.
#[inline(always)]
fn encode(kind: HandleKind, canonical: usize, index: impl FnOnce(Key) -> usize) -> usize {
    match canonical {
        ..PREDEFINED_LIMIT => PREDEFINED.word(canonical),
        _ if passes_as_it_is(kind, canonical) => canonical,
        _ => first_in_table(kind) + index(Key::new(kind, canonical)),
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

#[inline(always)]
fn in_table(kind: HandleKind, word: usize) -> Option<usize> {
    table::get((word as u32).wrapping_sub(first_in_table(kind) as u32))
}

#[cold]
#[inline(never)]
fn adopt_slowly(request: usize) -> usize {
    ThisFront::adopt_handle(HandleKind::Request, request)
}

impl Codec for ThisFront {
    type Abi = Mpich;

    #[inline(always)]
    fn encode_handle(kind: HandleKind, canonical: usize) -> usize {
        encode(kind, canonical, table::intern)
    }

    #[inline(always)]
    fn decode_handle(kind: HandleKind, word: usize) -> usize {
        if kind != HandleKind::File
            && let Some(canonical) = in_table(kind, word)
        {
            return if canonical == 0 { invalid(kind) } else { canonical };
        }
        PREDEFINED
            .find(kind, word)
            .unwrap_or_else(|| if passes_as_it_is(kind, word) { word } else { invalid(kind) })
    }

    #[inline(always)]
    fn on_backend<A: Abi>(kind: HandleKind, word: usize) -> Option<usize> {
        let is_mostly_predefined = matches!(kind, HandleKind::Datatype | HandleKind::Op);
        if is_mostly_predefined && let Some(backends) = PREDEFINED.on_backend(kind, word) {
            return Some(backends);
        }
        if is_alike::<A>() {
            // The top two bits are 0 only in a null handle and in one from the table.
            if word >> (if kind == HandleKind::Request { 30 } else { 31 }) != 0 {
                return Some(word);
            }
        } else if let Some(canonical) = in_table(kind, word) {
            // An emulated request is negative, and a freed handle 0. Open MPI looks into some before it checks.
            let is_checked = matches!(kind, HandleKind::Comm | HandleKind::Win);
            return if is_checked || canonical as isize > 0 { Some(canonical) } else { None };
        }
        if is_mostly_predefined { None } else { PREDEFINED.on_backend(kind, word) }
    }

    #[inline(always)]
    fn request_guesser<A: Abi>() -> impl Fn(usize) -> (usize, isize) {
        let get = table::snapshot();
        move |word| match get((word as u32).wrapping_sub(first_in_table(HandleKind::Request) as u32))
        {
            _ if is_alike::<A>() => (word, (word >> 30) as isize - 1),
            Some(canonical) => (canonical, canonical as isize),
            None => {
                anympi_hub::abi::cold_path();
                (0, -1)
            }
        }
    }

    #[inline(always)]
    fn adopt_request<A: Abi>(canonical: usize) -> usize {
        if is_alike::<A>() {
            return canonical;
        }
        match table::recent(Key::new(HandleKind::Request, canonical)) {
            Some(index) => first_in_table(HandleKind::Request) + index,
            None => adopt_slowly(canonical),
        }
    }

    /// Requests and messages are not counted, so that making and completing one writes nothing that threads share.
    /// Their entries follow the backend's own pools, whose addresses come round again.
    #[inline(always)]
    fn adopt_handle(kind: HandleKind, canonical: usize) -> usize {
        match kind {
            HandleKind::Request | HandleKind::Message => Self::encode_handle(kind, canonical),
            _ => encode(kind, canonical, table::acquire),
        }
    }

    #[inline(always)]
    fn release_handle(kind: HandleKind, word: usize) {
        if !matches!(kind, HandleKind::Request | HandleKind::Message | HandleKind::File)
            && word >> 30 == 0
        {
            table::release(word.wrapping_sub(first_in_table(kind)));
        }
    }

    #[inline]
    fn lend_handle(kind: HandleKind, canonical: usize) -> (usize, bool) {
        let mut is_acquired = false;
        let word = encode(kind, canonical, |key| {
            table::recent(key).unwrap_or_else(|| {
                is_acquired = true;
                table::acquire(key)
            })
        });
        (word, is_acquired)
    }

    fn stored_sentinel(index: usize) -> usize {
        PREDEFINED.sentinel(index)
    }

    vendor_methods!(PREDEFINED);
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
