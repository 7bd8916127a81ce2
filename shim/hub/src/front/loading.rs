//! Loads the backend and fills the tables.

use crate::dispatch::{
    BACKEND, Backend, COUNT, Canonical, Entry, FrontCodec, HUB, LIBRARY, Relation,
};
use crate::entries::{FALLBACKS, backend_stubs, corrections, tracers};
use crate::objects::{datatypes, integers};
use crate::prelude::*;
use anympi_backends::search::{self, Choice};
use anympi_backends::settings::{self, Log};
use anympi_backends::{Family, Library, neighbours, tools};
use std::cell::RefCell;
use std::sync::Once;

pub trait Exported: FrontCodec {
    /// Runs once, before any handle is converted.
    fn prepare() {}
}

thread_local! {
    /// The backend that this thread is opening.
    static OPENING: RefCell<Option<Choice>> = const { RefCell::new(None) };
}

/// Loads the backend once. If the call comes from the backend's own constructors, which run before
/// its references can be redirected, this gives the backend's function instead.
pub fn load<F: Exported>(called: Function) -> Option<Entry> {
    if let Some(choice) = OPENING.with_borrow(Clone::clone) {
        let found = Library::symbol_while_loading(&choice, called.facts().name);
        let found =
            found.unwrap_or_else(|| stop(format!("{} was called too early", called.name())));
        return Some(Entry(found.as_ptr().cast()));
    }
    static ONCE: Once = Once::new();
    ONCE.call_once(|| {
        F::prepare();
        let log = Log::from_environment().unwrap_or_else(|error| stop(error));
        match LIBRARY.get_or_init(|| open(F::FRONT, log).unwrap_or_else(|error| stop(error))).family
        {
            Family::Mpich => connect::<Mpich>(F::FRONT),
            Family::Openmpi => connect::<OpenMpi>(F::FRONT),
            Family::Standard => connect::<Standard>(F::FRONT),
        }
        super::choice::IS_TRACING.store(log.calls, std::sync::atomic::Ordering::Relaxed);
        let on_top =
            if log.calls { const { &tracers::<F>() } } else { const { &corrections::<F>() } };
        // SAFETY: no export leads to this table yet.
        unsafe { HUB.fill(|it| on_top[it as usize].given().unwrap_or(MPI.entry(it))) };
    });
    None
}

fn open(front: &Front, log: Log) -> std::result::Result<Library, anympi_backends::Error> {
    datatypes::bounds::read_setting()?;
    neighbours::refuse_other_abis(front.family)?;
    let setting = settings::value("ANYMPI_BACKEND");
    let home = search::prefix_of_front().unwrap_or("/".into());
    let choice = search::choose(setting.as_deref(), "ANYMPI_BACKEND", &home, log)?;
    OPENING.set(Some(choice.clone()));
    let library = Library::load(&choice);
    OPENING.set(None);
    let library = library?;
    let (front, family, reason) = (front.family.name(), library.family.name(), choice.reason);
    log.load(format_args!("the {front} front runs on {library}, of the {family} family: {reason}"));
    Ok(library)
}

fn resolve(function: Function, unusable: &[&str]) -> Option<Entry> {
    let (name, find) = (function.facts().name, |name: &CStr| library().symbol(name));
    let address = match function.facts().relation {
        _ if unusable.contains(&function.name()) => None,
        Relation::Needs(other) => resolve(other, unusable).and(find(name)),
        Relation::MpixTwin => find(name)
            .or_else(|| find(&CString::new(function.name().replacen("MPI_", "MPIX_", 1)).ok()?)),
        _ => find(name),
    };
    address.map(|address| Entry(tools::gated(name, address.addr().get()) as *const ()))
}

fn connect<A: Abi>(front: &Front) {
    let mut unusable = Vec::from_iter(library().quirks.unusable());
    // The program has sized its buffers by the front's overhead.
    if A::DESCRIPTION.limits.bsend_overhead > front.abi.limits.bsend_overhead {
        unusable.push(Function::BufferFlush.name());
    }
    let stubs: &[Entry; COUNT] = &const { backend_stubs::<Canonical, A>() };
    let complete = |function: Function| {
        let translated = stubs[function as usize].given().filter(|_| has(function));
        translated.or(FALLBACKS[function as usize].given())
    };
    let stand_in = |function: Function| match function.facts().relation {
        Relation::StandIn(other) => complete(other),
        _ => None,
    };
    // SAFETY: no export leads to any of this yet.
    unsafe {
        BACKEND.fill(|function| resolve(function, &unusable).unwrap_or(Entry::NONE));
        MPI.fill(|function| complete(function).or(stand_in(function)).unwrap_or(Entry::NONE));
        Backend::<A>::connect(library());
        integers::connect(A::DESCRIPTION);
    }
}
