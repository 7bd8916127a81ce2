//! Loads the backend and fills the tables.

use crate::front::Manner;
use crate::generated::{FALLBACKS, SERVED, TRACED, backend_stubs};
use crate::side::{Backend, Canonical, Dialect};
use crate::table::{ALL, BACKEND, COUNT, ENTRANCE, Entry, Function, HUB, NATIVE, Relation};
use anympi_abi::{Abi, Mpich, OpenMpi, Standard};
use anympi_backends::search::{self, Choice};
use anympi_backends::settings::{self, Log};
use anympi_backends::{Error, Family, Library, neighbours};
use std::cell::RefCell;
use std::ffi::CString;
use std::sync::{Once, OnceLock};

struct Loaded {
    library: Library,
    manner: &'static Manner,
    front: &'static dyn Dialect,
    backend: &'static dyn Dialect,
}

static LOADED: OnceLock<Loaded> = OnceLock::new();

#[inline]
fn loaded() -> &'static Loaded {
    LOADED.get().expect("no stub runs before the backend is loaded")
}

pub fn library() -> &'static Library {
    &loaded().library
}

pub fn manner() -> &'static Manner {
    loaded().manner
}

#[inline]
pub fn front() -> &'static dyn Dialect {
    loaded().front
}

#[inline]
pub fn backend() -> &'static dyn Dialect {
    loaded().backend
}

/// Whether the backend's own function is in use.
#[inline]
pub fn has(function: Function) -> bool {
    NATIVE.entry(function) != Entry::NONE
}

/// Ends a process that cannot use MPI at all.
pub fn stop(reason: impl std::fmt::Display) -> ! {
    settings::say(reason);
    // SAFETY: this flushes what the program has printed. Exit handlers might call MPI again.
    unsafe {
        libc::fflush(std::ptr::null_mut());
        libc::_exit(1)
    }
}

thread_local! {
    /// The backend that this thread is opening.
    static OPENING: RefCell<Option<Choice>> = const { RefCell::new(None) };
}

/// Loads the backend once. If the call comes from the backend's own constructors, which run before
/// its references can be redirected, this gives the backend's function instead.
pub fn load(
    manner: &'static Manner,
    front: &'static dyn Dialect,
    prepare: fn(),
    called: Option<Function>,
) -> Option<Entry> {
    if let Some((choice, called)) = OPENING.with_borrow(Clone::clone).zip(called) {
        let own = Library::symbol_while_loading(&choice, called.facts().name);
        let own = own.unwrap_or_else(|| stop(format!("{} was called too early", called.name())));
        return Some(Entry(own.as_ptr().cast()));
    }
    static ONCE: Once = Once::new();
    ONCE.call_once(|| {
        prepare();
        let log = Log::from_environment().unwrap_or_else(|error| stop(error));
        let library = open(manner, log).unwrap_or_else(|error| stop(error));
        let backend = match library.family {
            Family::Mpich => connect::<Mpich>(&library, front),
            Family::Openmpi => connect::<OpenMpi>(&library, front),
            Family::Standard => connect::<Standard>(&library, front),
        };
        // SAFETY: no export leads to this table yet.
        unsafe { ENTRANCE.0.settle(|table| *table = if log.calls { TRACED } else { *HUB.0 }) };
        LOADED.get_or_init(|| Loaded { library, manner, front, backend });
    });
    None
}

fn open(manner: &Manner, log: Log) -> Result<Library, Error> {
    crate::datatypes::choose_rule(manner.extents)?;
    neighbours::refuse_other_abis(manner.family)?;
    let setting = settings::value("ANYMPI_BACKEND");
    let home = search::prefix_of_front().unwrap_or("/".into());
    let choice = search::choose(setting.as_deref(), "ANYMPI_BACKEND", &home, log)?;
    OPENING.set(Some(choice.clone()));
    let library = Library::load(&choice);
    OPENING.set(None);
    let library = library?;
    let (front, family) = (manner.family.name(), library.family.name());
    log.load(format_args!(
        "the {front} front runs on {library}, of the {family} family: {}",
        choice.reason
    ));
    Ok(library)
}

fn resolve<A: Abi>(library: &Library, front: &dyn Dialect, function: Function) -> Option<Entry> {
    let name = function.facts().name;
    // The program has sized its buffers by the front's overhead.
    if function == Function::BufferFlush
        && A::DESCRIPTION.limits.bsend_overhead > front.description().limits.bsend_overhead
    {
        return None;
    }
    if anympi_backends::is_faulty(
        library.vendor,
        function.name(),
        function.facts().is_persistent_collective,
    ) {
        return None;
    }
    let address = match function.facts().relation {
        Relation::Needs(other) => resolve::<A>(library, front, other).and(library.symbol(name)),
        Relation::MpixTwin => library.symbol(name).or_else(|| {
            library.symbol(&CString::new(function.name().replacen("MPI_", "MPIX_", 1)).ok()?)
        }),
        _ => library.symbol(name),
    };
    address.map(|address| Entry(address.as_ptr().cast()))
}

fn connect<A: Abi>(library: &Library, front: &dyn Dialect) -> &'static dyn Dialect {
    let stubs: &[Entry; COUNT] = &const { backend_stubs::<Canonical, Backend<A>>() };
    let native = ALL.map(|function| resolve::<A>(library, front, function).unwrap_or(Entry::NONE));
    let direct = |function: Function| {
        let slot = function as usize;
        native[slot].given().and(stubs[slot].given()).or(FALLBACKS[slot].given())
    };
    let backend = ALL.map(|function| match function.facts().relation {
        Relation::StandIn(other) => direct(function).or(direct(other)),
        _ => direct(function),
    });
    let backend = backend.map(|entry| entry.unwrap_or(Entry::NONE));
    let hub = std::array::from_fn(|slot| SERVED[slot].given().unwrap_or(backend[slot]));
    // SAFETY: no export leads to these tables yet.
    unsafe {
        NATIVE.0.settle(|table| *table = native);
        BACKEND.0.settle(|table| *table = backend);
        HUB.0.settle(|table| *table = hub);
        Backend::<A>::connect(library)
    }
}
