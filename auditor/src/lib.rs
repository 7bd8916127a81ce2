//! The auditor that `LD_AUDIT` names. The dynamic loader asks it about each library before any search,
//! and it answers those of MPI with a front. It is part of every process, so it has no C library, and
//! does next to nothing until MPI is asked for.
//!
//! The loader calls `la_objsearch`, `la_objopen` and `la_activity` under its lock.

#![no_std]

extern crate alloc;

mod arch;
mod direct;
mod extensions;
mod file;
mod link_map;
mod requests;
mod restart;
mod runtime;
mod settings;
mod slow_calls;
mod static_tls;
mod system;
mod tools;

use anympi_linkage::{Family, Image, TwoAbis, names};
use core::ffi::{CStr, c_char, c_long, c_uint};
use core::sync::atomic::{AtomicBool, Ordering::Relaxed};
use link_map::{Cookie, LinkMap};
use requests::Requests;
use system::Text;
use tools::Origin;

/// The name as it was asked for, and not a file that the search has come to.
const LA_SER_ORIG: c_uint = 1;
const LA_ACT_CONSISTENT: c_uint = 0;

/// Until the program's own libraries are loaded, none of its code has run.
static IS_STARTING: AtomicBool = AtomicBool::new(true);

/// # Safety
/// The loader's lock must be held, and no earlier result be in use.
unsafe fn requests() -> &'static mut Requests {
    static mut REQUESTS: Requests = Requests::new();
    // SAFETY: the caller has it alone.
    unsafe { (&raw mut REQUESTS).as_mut().unwrap_unchecked() }
}

#[unsafe(no_mangle)]
extern "C" fn la_version(loaders: c_uint) -> c_uint {
    slow_calls::note_version(loaders);
    loaders.min(2)
}

#[unsafe(no_mangle)]
unsafe extern "C" fn la_objsearch(
    name: *const c_char,
    asker: &Cookie,
    stage: c_uint,
) -> *const c_char {
    // SAFETY: the loader holds its lock, and gives a C string.
    let (requests, text) = unsafe { (requests(), CStr::from_ptr(name)) };
    let answer = match stage {
        LA_SER_ORIG => {
            requests.origin =
                if IS_STARTING.load(Relaxed) { Origin::of(text, asker) } else { Origin::Program };
            requests.answer(text, asker)
        }
        _ => requests.judge_candidate(text),
    };
    answer.map_or(name, CStr::as_ptr)
}

#[unsafe(no_mangle)]
unsafe extern "C" fn la_objopen(
    map: &'static LinkMap,
    _namespace: c_long,
    cookie: &Cookie,
) -> c_uint {
    link_map::note(map);
    // SAFETY: the loader holds its lock.
    let (requests, Some(image)) = (unsafe { requests() }, map.image()) else { return 0 };
    let is_starting = IS_STARTING.load(Relaxed);
    if is_starting {
        static_tls::count(map, &image);
    }
    let origin = core::mem::replace(&mut requests.origin, Origin::Program);
    if origin != Origin::Program {
        cookie.set(Cookie::PRELOADED);
    }
    let exports = |name: &str| image.exports(name);
    let is_mpi = exports("PMPI_Init");
    // What a front opens, it opens for the backend.
    if requests.note_opened(map) || (is_mpi && Family::of_front(exports).is_some()) {
        cookie.set(Cookie::BACKEND);
    } else if settings::get().is_listing {
        // `anympi inspect` wants to see what is missing.
    } else if is_mpi && let Some(family) = Family::by_exports(exports) {
        if !requests::is_vendors_tool() {
            refuse_real_mpi(map, family);
        }
    } else if let Some(family) = tools::family_to_set_aside(&image, origin)
        && !requests::is_vendors_tool()
    {
        tools::set_aside(&image, family);
    } else if image.needed().any(names::may_be_mpi) {
        if is_starting {
            direct::restart_if_needed(&image);
        }
        extensions::let_go_missing(&image);
        if !is_starting && let Some(first) = requests.family {
            refuse_second_abi(map, &image, first);
        }
    }
    slow_calls::prepare(&image)
}

fn refuse_real_mpi(map: &LinkMap, family: Family) -> ! {
    let file = if map.name().is_empty() { b"the program itself" } else { map.name().to_bytes() };
    system::stop(format_args!(
        "a real MPI of the {} family is in {}, which no front stands in for, so the swap would not take. \
         Link the program to the library's usual soname, or rebuild it with anympi-cc.",
        family.name(),
        Text(file),
    ))
}

/// The loader does not ask about a library that it has, so this one may get the backend as it is.
fn refuse_second_abi(map: &LinkMap, image: &Image, first: Family) {
    let is_real = |image: Image| Family::of_real_mpi(|name| image.exports(name)).is_some();
    if let Some(second) = names::abi_called_by(image).filter(|&second| second != first)
        && link_map::loaded().any(is_real)
    {
        let library = Text(map.name().to_bytes());
        system::stop(format_args!("{}", TwoAbis { first, second, library }));
    }
}

#[unsafe(no_mangle)]
extern "C" fn la_activity(_first: &Cookie, activity: c_uint) {
    if activity == LA_ACT_CONSISTENT {
        IS_STARTING.store(false, Relaxed);
    }
}

#[unsafe(no_mangle)]
extern "C" fn la_symbind64(symbol: &libc::Elf64_Sym, _index: c_uint, caller: &Cookie) -> usize {
    slow_calls::mend(caller);
    symbol.st_value as usize
}
