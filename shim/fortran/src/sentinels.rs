//! Turns each of Fortran's sentinels into the front's C value. Any binary in the process may have variables of its
//! own for them, so all are searched, and again after each `dlopen`.

use crate::arch::rarely;
use crate::binding::{Address, Binding};
use crate::front::{services, stop};
use anympi_abi::{Abi, STANDARD, SentinelKind, Source};
use anympi_backends::rebind::Image;
use anympi_bridge::blocks::{Modules, Sentinel, refusal};
use std::cell::Cell;
use std::ffi::OsStr;
use std::marker::PhantomData;
use std::os::unix::ffi::OsStrExt;
use std::path::Path;
use std::sync::atomic::{AtomicBool, AtomicU8, AtomicUsize, Ordering::Relaxed};
use std::sync::{PoisonError, RwLock};

/// `None` until the next search.
static PLACES: RwLock<Option<Vec<(Sentinel, usize)>>> = RwLock::new(None);
/// By the low bits of an address: 1 if no sentinel has those.
static IS_PLAIN: [AtomicU8; 1 << 16] = [const { AtomicU8::new(0) }; _];
/// The same by the next bits, which settles most doubts without a lock.
static IS_PLAIN_TOO: [AtomicU8; 1 << 16] = [const { AtomicU8::new(0) }; _];
/// By sentinel: where it was last met.
static USUAL: [AtomicUsize; 16] = [const { AtomicUsize::new(usize::MAX) }; _];
static COPIES_VALUES: AtomicBool = AtomicBool::new(false);
/// The process's [`Modules`], or `UNKNOWN` until the next search.
static MODULES: AtomicU8 = AtomicU8::new(UNKNOWN);
const UNKNOWN: u8 = u8::MAX;
/// How often the program has begun to open a library.
static OPENINGS: AtomicUsize = AtomicUsize::new(0);

unsafe extern "C" {
    static mut MPI_F_STATUS_IGNORE: usize;
    static mut MPI_F_STATUSES_IGNORE: usize;
    static mut MPI_F08_STATUS_IGNORE: usize;
    static mut MPI_F08_STATUSES_IGNORE: usize;
}

#[inline(always)]
pub fn has_modules<B: Binding>(wanted: Modules) -> bool {
    extern "C" fn ask<B: Binding>(_: usize) -> usize {
        with_places::<B, _>(|_| MODULES.load(Relaxed).into())
    }
    match MODULES.load(Relaxed) {
        found if found == Modules::Usual as u8 => wanted == Modules::Usual,
        // SAFETY: it takes any number.
        UNKNOWN => (unsafe { rarely(ask::<B>, 0) }) == wanted as usize,
        found => found == wanted as u8,
    }
}

/// Whether the program's compiler passes the address of a `VALUE` argument.
pub fn passes_values_by_reference<B: Binding>() -> bool {
    refresh::<B>();
    COPIES_VALUES.load(Relaxed)
}

struct Survey {
    /// The program's come before ours.
    places: Vec<(Sentinel, usize)>,
    modules: Modules,
    /// The first reason to refuse a binary.
    problem: Option<String>,
}

fn search<B: Binding>(is_arriving: bool) -> Survey {
    let mut all = Image::select(|loaded| {
        let (image, file) = (&loaded.tables(), loaded.file());
        let path = Path::new(OsStr::from_bytes(if file.is_empty() {
            b"/proc/self/exe"
        } else {
            file.to_bytes()
        }));
        let found = B::LAYOUT.find(image, path);
        COPIES_VALUES.fetch_or(found.copies_values, Relaxed);
        let is_of_use = !found.sentinels.is_empty()
            || !found.imported.is_empty()
            || found.problem.is_some()
            || found.modules != Modules::Usual;
        is_of_use.then(|| (found, image.base, file.to_owned(), path.to_owned()))
    });
    all.sort_by_key(|(found, ..)| found.is_library);
    // Each place makes a few buffers look doubtful, so those that no program can mean are left out.
    let programs = all.iter().map(|it| &it.0).filter(|found| !found.is_library);
    let used = Vec::from_iter(
        programs.flat_map(|it| it.sentinels.iter().map(|it| it.2).chain(it.imported.clone())),
    );
    let modules = all.iter().map(|it| it.0.modules).max().unwrap_or_default();
    let (mut places, mut problem) = (Vec::new(), None);
    for (found, base, file, path) in all {
        // Not from our constructor, where this would run those of others early.
        if !is_arriving && !found.is_library {
            // SAFETY: this only keeps a library loaded, so that no buffer can come to lie where its sentinels did.
            unsafe {
                libc::dlopen(
                    file.as_ptr(),
                    libc::RTLD_LAZY | libc::RTLD_NOLOAD | libc::RTLD_NODELETE,
                )
            };
        }
        let meant = found.sentinels.iter().filter(|it| is_arriving || used.contains(&it.2));
        places.extend(meant.map(|&(sentinel, offset, _)| (sentinel, base + offset)));
        problem = problem.or(found
            .problem_among(modules)
            .map(|it| refusal(&path.canonicalize().unwrap_or(path), &it)));
    }
    Survey { places, modules, problem }
}

thread_local! {
    /// A search calls `dlopen` itself, and loads nothing by that.
    static IS_SEARCHING: Cell<bool> = const { Cell::new(false) };
}

fn forget() {
    if IS_SEARCHING.get() {
        return;
    }
    let mut places = PLACES.write().unwrap_or_else(PoisonError::into_inner);
    OPENINGS.fetch_add(1, Relaxed);
    if places.take().is_some() {
        MODULES.store(UNKNOWN, Relaxed);
        IS_PLAIN.iter().chain(&IS_PLAIN_TOO).for_each(|mark| mark.store(0, Relaxed));
    }
}

/// Tells C which variables are Fortran's. A library may be loaded for nothing, so nothing is refused yet.
pub fn arrive<B: Binding>() {
    services().watch_loading(forget);
    let places = search::<B>(true).places;
    let ends = |sentinel| {
        let mut all = places.iter().filter(|it| it.0 == sentinel).map(|it| it.1);
        let first = all.next().unwrap_or(0);
        (first, B::LAYOUT.modern_symbol(sentinel).and_then(bound_address).unwrap_or(first))
    };
    // SAFETY: the front defines these, and C reads them only for a Fortran caller.
    unsafe {
        (MPI_F_STATUS_IGNORE, MPI_F08_STATUS_IGNORE) = ends(Sentinel::StatusIgnore);
        (MPI_F_STATUSES_IGNORE, MPI_F08_STATUSES_IGNORE) = ends(Sentinel::StatusesIgnore);
    }
}

fn bound_address(symbol: &str) -> Option<usize> {
    let address = |image: Image| {
        Some(
            image.tables().base + image.tables().export(symbol.as_bytes())?.entry.st_value as usize,
        )
    };
    Image::select(address).first().copied()
}

fn with_places<B: Binding, T>(look: impl Fn(&[(Sentinel, usize)]) -> T) -> T {
    if let Some(places) = &*PLACES.read().unwrap_or_else(PoisonError::into_inner) {
        return look(places);
    }
    let (mut places, Survey { places: found, modules, problem }) = loop {
        let openings = OPENINGS.load(Relaxed);
        // This waits for a thread that is in the loader. It may come to `forget` there, so we hold no lock.
        anympi_backends::rebind::symbol_at(forget as *const () as usize);
        IS_SEARCHING.set(true);
        let survey = search::<B>(false);
        IS_SEARCHING.set(false);
        let places = PLACES.write().unwrap_or_else(PoisonError::into_inner);
        if OPENINGS.load(Relaxed) == openings {
            break (places, survey);
        }
    };
    problem.inspect(|problem| stop(problem));
    MODULES.store(modules as u8, Relaxed);
    for (table, shift) in [(&IS_PLAIN, 0), (&IS_PLAIN_TOO, 16)] {
        let mut marks = vec![1; table.len()];
        found.iter().for_each(|place| marks[usize::from((place.1 >> shift) as u16)] = 0);
        table.iter().zip(marks).for_each(|(mark, value)| mark.store(value, Relaxed));
    }
    look(places.insert(found))
}

pub fn refresh<B: Binding>() {
    with_places::<B, _>(|_| ());
}

const NO_SENTINEL: usize = usize::MAX;

extern "C" fn look_up<B: Binding>(address: usize) -> usize {
    if IS_PLAIN_TOO[usize::from((address >> 16) as u16)].load(Relaxed) != 0 {
        return NO_SENTINEL;
    }
    look_up_slowly::<B>(address)
}

#[inline(never)]
fn look_up_slowly<B: Binding>(address: usize) -> usize {
    let found = with_places::<B, _>(|places| places.iter().find(|it| it.1 == address).copied());
    let Some((sentinel, _)) = found else { return NO_SENTINEL };
    USUAL[sentinel as usize].store(address, Relaxed);
    sentinel as usize
}

/// `likely` is one that programs give again and again.
#[inline(always)]
fn meaning<B: Binding>(given: Address, likely: Sentinel) -> usize {
    match given.addr() {
        address if IS_PLAIN[usize::from(address as u16)].load(Relaxed) != 0 => NO_SENTINEL,
        address if address == USUAL[likely as usize].load(Relaxed) => likely as usize,
        // SAFETY: it takes any number.
        address => unsafe { rarely(look_up::<B>, address) },
    }
}

#[inline(always)]
pub fn is<B: Binding>(sentinel: Sentinel, given: Address) -> bool {
    meaning::<B>(given, sentinel) == sentinel as usize
}

/// The front's value for the sentinel that is `later` places after the first of its kind.
#[inline(always)]
fn in_c<B: Binding>(first: usize, later: usize) -> Address {
    let named = &B::Abi::DESCRIPTION.sentinels[first + later];
    (match named.source {
        Source::Number(number) => number,
        // SAFETY: the description says that this symbol is a pointer variable.
        Source::StoredIn(symbol) => unsafe {
            *(bound_address(&symbol.to_string_lossy()).expect("the front has it") as *const usize)
        },
        _ => named.canonical,
    }) as Address
}

macro_rules! in_c {
    ($kind:ident $(+ $later:literal)?) => {
        in_c::<B>(const { STANDARD.sentinel(SentinelKind::$kind) }, 0 $(+ $later)?)
    };
}

#[inline(always)]
pub fn buffer<B: Binding>(given: Address) -> Address {
    if is::<B>(Sentinel::Bottom, given) { std::ptr::null_mut() } else { given }
}

#[inline(always)]
pub fn collective_buffer<B: Binding>(given: Address) -> Address {
    match meaning::<B>(given, Sentinel::InPlace) {
        NO_SENTINEL => given,
        found if found == Sentinel::InPlace as usize => in_c!(CollectiveBuffer),
        found if found == Sentinel::Bottom as usize => std::ptr::null_mut(),
        _ => given,
    }
}

pub fn attached_buffer<B: Binding>(given: Address) -> Address {
    if is::<B>(Sentinel::BufferAutomatic, given) { in_c!(AttachedBuffer) } else { given }
}

pub fn weights<B: Binding>(given: Address) -> Option<Address> {
    let empty = || is::<B>(Sentinel::WeightsEmpty, given).then(|| in_c!(Weights + 1));
    is::<B>(Sentinel::Unweighted, given).then(|| in_c!(Weights)).or_else(empty)
}

#[inline(always)]
pub fn status<B: Binding>(given: Address) -> Option<Address> {
    is::<B>(Sentinel::StatusIgnore, given).then(|| in_c!(Status))
}

/// Programs also pass `MPI_STATUS_IGNORE` here, which has no room for an array.
#[inline(always)]
pub fn statuses<B: Binding>(given: Address) -> Option<Address> {
    let found = meaning::<B>(given, Sentinel::StatusesIgnore);
    [Sentinel::StatusIgnore, Sentinel::StatusesIgnore]
        .map(|it| it as usize)
        .contains(&found)
        .then(|| in_c!(Status))
}

pub fn error_codes<B: Binding>(given: Address) -> Option<Address> {
    is::<B>(Sentinel::ErrcodesIgnore, given).then(std::ptr::null_mut)
}

pub struct Detached<B>(Address, PhantomData<B>);

impl<B: Binding> Detached<B> {
    pub fn new() -> Self {
        Self(std::ptr::null_mut(), PhantomData)
    }

    pub fn inner(&mut self) -> *mut Address {
        &raw mut self.0
    }

    pub unsafe fn finish(&self, place: Address) {
        let automatic = USUAL[Sentinel::BufferAutomatic as usize].load(Relaxed);
        if B::IS_MODERN {
            *place.cast() = if self.0 == in_c!(AttachedBuffer) { automatic } else { self.0.addr() };
        }
    }
}
