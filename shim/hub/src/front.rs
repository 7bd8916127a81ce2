//! What a front's crate builds on: the exports, and the first call, which loads the backend.

use crate::fortran::{self, Fortran, Sentinels};
use crate::generated::{all_stubs, fortran_entries, hot_stubs};
use crate::side::{Backend, Canonical, Dialect, Side};
use crate::table::{ALL, BACKEND, COUNT, ENTRANCE, Entry, Function};
use crate::{abi, start};
use anympi_backends::{Family, neighbours};
use std::sync::atomic::{AtomicPtr, Ordering};
use std::sync::{Once, OnceLock};

pub use crate::datatypes::Rule;
pub use crate::served::gpu;
pub use crate::start::library;

/// How a front behaves, beyond the values of its ABI.
pub struct Manner {
    pub family: Family,
    pub extents: Rule,
    /// What `MPI_Get_version` answers.
    pub version: [i32; 2],
    /// The communicators whose handler takes errors without an object: the first that is not fatal.
    pub default_handlers: &'static [abi::Comm],
    /// Makes the text of `MPI_Get_library_version`.
    pub library_version: fn(backend: &anympi_backends::Library) -> String,
}

pub trait Front: Side + Dialect {
    const MANNER: &'static Manner;
    const DIALECT: &'static Self;
    const FORTRAN_SENTINELS: Sentinels;

    /// Runs once, before any handle is converted.
    fn prepare() {}

    /// What the export of `function` jumps to, once the backend is loaded.
    fn export(function: Function) -> Entry {
        translating::<Self>(function)
    }
}

/// Such as `anympi 0.1.0`.
pub const TITLE: &str = concat!("anympi ", env!("CARGO_PKG_VERSION"));

/// A stub that carries the call to the hub, or for a hot function straight to the backend.
fn translating<F: Side>(function: Function) -> Entry {
    let fused: &[Entry; COUNT] = match start::library().family {
        Family::Mpich => &const { hot_stubs::<F, Backend<abi::Mpich>>() },
        Family::Openmpi => &const { hot_stubs::<F, Backend<abi::OpenMpi>>() },
        Family::Standard => &const { hot_stubs::<F, Backend<abi::Standard>>() },
    };
    let is_plain = start::has(function) && ENTRANCE.entry(function) == BACKEND.entry(function);
    let fused = fused[function as usize].given().filter(|_| is_plain);
    let to_hub: &[Entry; COUNT] = &const { all_stubs::<F, Canonical>() };
    fused.unwrap_or(to_hub[function as usize])
}

/// How a function is served, with the values of `anympi.h`.
#[repr(C)]
pub enum Service {
    Absent,
    Native,
    FilledIn,
}

pub fn service(function: Function) -> Service {
    match start::has(function) {
        true => Service::Native,
        false if function.facts().needs_backend => Service::Absent,
        false => Service::FilledIn,
    }
}

/// The backend can only be asked once it is initialised.
pub fn is_supported(datatype: abi::Datatype) -> Option<bool> {
    use abi::{Handle, HandleKind, STANDARD};
    let is_named = STANDARD.handle(datatype.0).is_some_and(|it| it.kind == HandleKind::Datatype);
    let is_datatype = datatype != abi::MPI_DATATYPE_NULL && (is_named || !datatype.is_predefined());
    let has_started = crate::served::lifecycle::has_started();
    has_started.then(|| is_datatype && !crate::datatypes::is_absent(datatype))
}

/// The attribute callback that copies a value. It has the same arguments in every ABI.
pub unsafe extern "C" fn duplicate_attribute(
    _object: usize,
    _keyval: i32,
    _extra_state: usize,
    value: usize,
    copy: *mut usize,
    flag: *mut i32,
) -> i32 {
    (*copy, *flag) = (value, 1);
    0
}

/// Exports `$function` under each of the names.
#[macro_export]
macro_rules! aliases {
    ($function:path: $($name:ident)*) => {$(
        #[unsafe(naked)]
        #[unsafe(no_mangle)]
        unsafe extern "C" fn $name() {
            $crate::backends::jump_to!($function)
        }
    )*};
}

/// The table that a front's exports jump through: the C functions, and then the Fortran entries.
pub type Exports = [AtomicPtr<()>; COUNT + fortran_entries::COUNT];

/// The table, with what it holds before the first call.
static UNPUBLISHED: OnceLock<(&Exports, Vec<usize>)> = OnceLock::new();

/// Makes the next call a first call, which looks for another ABI among the libraries again.
fn withdraw_exports() {
    for (export, &first) in UNPUBLISHED.get().iter().flat_map(|it| it.0.iter().zip(&it.1)) {
        export.store(first as *mut (), Ordering::Release);
    }
}

/// Loads the backend unless another thread has, and gives the function for the call in hand.
pub fn first_call<F: Front>(exports: &'static Exports, slot: usize) -> Entry {
    static FORTRAN: Once = Once::new();
    if let Some(backends) = start::load(F::MANNER, F::DIALECT, F::prepare, ALL.get(slot).copied()) {
        return backends;
    }
    // SAFETY: no export leads to this table yet.
    FORTRAN.call_once(|| unsafe {
        fortran::STUBS.0.settle(|table| *table = ALL.map(translating::<Fortran<F>>));
    });
    let first = |export: &AtomicPtr<()>| export.load(Ordering::Relaxed) as usize;
    UNPUBLISHED.get_or_init(|| (exports, exports.iter().map(first).collect()));
    neighbours::refuse_other_abis(F::MANNER.family).unwrap_or_else(|error| start::stop(error));
    neighbours::watch(withdraw_exports);
    let (in_c, in_fortran) = (ALL.map(F::export), const { &fortran_entries::all::<Fortran<F>>() });
    for (export, entry) in exports.iter().zip(in_c.iter().chain(in_fortran)) {
        export.store(entry.0.cast_mut(), Ordering::Release);
    }
    in_c.get(slot).copied().unwrap_or_else(|| in_fortran[slot - COUNT])
}

/// A front's constructor.
pub extern "C" fn arrive<F: Front>() {
    neighbours::refuse_running_abis(F::MANNER.family).unwrap_or_else(|error| start::stop(error));
}

/// Defines the exports of the crate's `ThisFront`. The generator writes the list.
#[macro_export]
macro_rules! exports {
    ($($slot:literal $first_call:ident [$($name:ident)*])*) => {
        static EXPORTS: $crate::front::Exports =
            [$(std::sync::atomic::AtomicPtr::new(first_calls::$first_call as *mut ())),*];

        $($(
            #[unsafe(naked)]
            #[unsafe(no_mangle)]
            unsafe extern "C" fn $name() {
                $crate::backends::jump_through!(EXPORTS, $slot)
            }
        )*)*

        mod first_calls {
            extern "C" fn resolve(slot: usize) -> $crate::table::Entry {
                $crate::front::first_call::<super::ThisFront>(&super::EXPORTS, slot)
            }

            #[unsafe(naked)]
            unsafe extern "C" fn resolve_and_jump() {
                $crate::backends::resolve_and_jump!(resolve)
            }

            $(
                #[unsafe(naked)]
                pub unsafe extern "C" fn $first_call() {
                    $crate::backends::jump_with_slot!(resolve_and_jump, $slot)
                }
            )*
        }

        #[used]
        #[unsafe(link_section = ".init_array")]
        static CONSTRUCTOR: extern "C" fn() = $crate::front::arrive::<ThisFront>;

        fn ensure_loaded() {
            static ONCE: std::sync::Once = std::sync::Once::new();
            ONCE.call_once(|| drop($crate::front::first_call::<ThisFront>(&EXPORTS, 0)));
        }

        $crate::gpu_queries!(ensure_loaded);
        $crate::common_fortran_procedures!();
        $crate::status_pointers!(<ThisFront as $crate::front::Front>::FORTRAN_SENTINELS);
    };
}
