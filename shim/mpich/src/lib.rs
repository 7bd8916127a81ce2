//! `libmpi.so.12`, which stands in for MPICH 3.1 to 5.0 and for Intel MPI.
//!
//! A handle has 32 bits: two that say how MPICH stores the object, four for its kind, and an index.
//! A backend's handle of that form passes as it is. Any other gets an index into our table, under the
//! two bits that MPICH uses only for its null handles.

mod table;

use anympi_hub::abi::{
    HandleKind, MPI_COMM_SELF, MPI_COMM_WORLD, MPICH, Mpich, PREDEFINED_LIMIT, Source,
};
use anympi_hub::backends::{Family, Library};
use anympi_hub::dispatch::predefined::Predefined;
use anympi_hub::dispatch::{Codec, ExtentRule, Front, FrontCodec};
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
    let is_made = bits & !0x43ff_ffff == 0x8000_0000 | NULLS[kind as usize];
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

#[cold]
#[inline(never)]
fn adopt_slowly(kind: HandleKind, canonical: usize) -> usize {
    ThisFront::adopt_handle(kind, canonical)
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
            && let Some(canonical) =
                table::get((word as u32).wrapping_sub(first_in_table(kind) as u32))
        {
            return if canonical == 0 { invalid(kind) } else { canonical };
        }
        PREDEFINED
            .find(kind, word)
            .unwrap_or_else(|| if passes_as_it_is(kind, word) { word } else { invalid(kind) })
    }

    #[inline(always)]
    fn decode_user(kind: HandleKind, word: usize) -> Option<usize> {
        let canonical = table::get((word as u32).wrapping_sub(first_in_table(kind) as u32))?;
        (!matches!(kind, HandleKind::Request | HandleKind::Datatype) || canonical as isize > 0)
            .then_some(canonical)
    }

    #[inline(always)]
    fn guess_request(word: usize) -> (usize, isize) {
        let canonical =
            table::get((word as u32).wrapping_sub(first_in_table(HandleKind::Request) as u32));
        canonical.map_or((0, -1), |canonical| (canonical, canonical as isize))
    }

    #[inline(always)]
    fn adopt_user(kind: HandleKind, canonical: usize) -> usize {
        match table::recent(Key::new(kind, canonical)) {
            Some(index) if kind == HandleKind::Request => first_in_table(kind) + index,
            _ => adopt_slowly(kind, canonical),
        }
    }

    /// Requests are not counted, so that making and completing one writes nothing that threads share.
    /// Their entries follow the backend's own pool of requests, whose addresses come round again.
    #[inline(always)]
    fn adopt_handle(kind: HandleKind, canonical: usize) -> usize {
        match kind {
            HandleKind::Request => Self::encode_handle(kind, canonical),
            _ => encode(kind, canonical, table::acquire),
        }
    }

    #[inline(always)]
    fn release_handle(kind: HandleKind, word: usize) {
        if !matches!(kind, HandleKind::Request | HandleKind::File) {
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
