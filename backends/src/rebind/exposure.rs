//! Makes the backend's symbols global, which is put off until a plugin needs it. A plugin that asks
//! for the backend by soname gets a front of that name, and so finds the rest only globally.

use super::Handle;
use super::image::Image;
use crate::{arch, settings};
use anympi_linkage::protocol::OPENED_FOR_TOOLS;
use std::collections::BTreeSet;
use std::ffi::OsString;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Mutex, MutexGuard, OnceLock, PoisonError};

/// With its soname.
pub(super) static BACKEND: OnceLock<(Handle, OsString)> = OnceLock::new();

/// The names that a front, a program's copy of a front's data, or a profiling tool may define.
#[inline]
pub(super) fn may_collide(name: &[u8]) -> bool {
    const STARTS: [&str; 8] = [
        "MPI",
        "PMPI",
        "mpi",
        "pmpi",
        "OMPI_C_",
        "ompi_mpi_",
        "ompi_message_n",
        "ompi_request_null",
    ];
    STARTS.iter().any(|start| name.starts_with(start.as_bytes()))
}

static IS_GLOBAL: AtomicBool = AtomicBool::new(false);
/// The dynamic sections of the backend's own libraries.
static OF_BACKEND: Mutex<BTreeSet<usize>> = Mutex::new(BTreeSet::new());
/// What the program imports from the backend's ABI, and the front lacks.
static UNTRANSLATED: Mutex<BTreeSet<String>> = Mutex::new(BTreeSet::new());

fn locked<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

pub(crate) fn note_as_backends(dynamic: usize) {
    locked(&OF_BACKEND).insert(dynamic);
}

/// With those that the host of preloaded tools has loaded before any front.
pub(crate) fn backends_libraries() -> BTreeSet<usize> {
    let mut all = locked(&OF_BACKEND).clone();
    for function in Image::select(|image| image.function(OPENED_FOR_TOOLS)) {
        // SAFETY: that is the host's function, and the host is never closed.
        let opened: extern "C" fn(usize) -> usize = unsafe { std::mem::transmute(function) };
        all.extend((0..).map(|index| opened(index)).take_while(|&dynamic| dynamic != 0));
    }
    all
}

pub(super) fn is_backend_global() -> bool {
    IS_GLOBAL.load(Ordering::Acquire)
}

extern "C" fn refuse() {
    let names = locked(&UNTRANSLATED).iter().cloned().collect::<Vec<_>>().join(" or ");
    settings::say(format_args!("the program calls {names}, which anympi does not translate"));
    std::process::abort();
}

pub(super) fn make_backend_global() -> std::io::Result<()> {
    let Some((backend, _)) = BACKEND.get() else { return Ok(()) };
    // The front goes first, or the backend would capture the calls of libraries that found it locally.
    Handle::make_global(Image::own().file());
    // A call that has not been bound yet must not reach the backend without us.
    let own = backends_libraries();
    let callers = Image::select(|image| {
        let calls = || image.references(&[arch::CALL_RELOCATION], may_collide);
        (!own.contains(&image.dynamic)).then(|| (image, image.file().to_owned(), calls()))
    });
    for (image, file, mut calls) in callers {
        calls.retain(|call| {
            Handle::GLOBAL.symbol(&call.name).is_none() && backend.symbol(&call.name).is_some()
        });
        let block = |library: Handle| {
            image.rewrite(&calls, |name| {
                // Another thread may have closed the library and opened it elsewhere.
                (library.dynamic() == image.dynamic && library.symbol(name).is_none()).then(|| {
                    locked(&UNTRANSLATED).insert(name.to_string_lossy().into());
                    refuse as *const () as usize
                })
            })
        };
        if !calls.is_empty() {
            Handle::ask(&file, block).transpose()?;
        }
    }
    Image::containing(backend.dynamic()).inspect(|image| Handle::make_global(image.file()));
    IS_GLOBAL.store(true, Ordering::Release);
    Ok(())
}

/// Points the calls that the backend's main library makes to `name` at `function`.
pub(super) fn redirect_in_backend(
    name: &std::ffi::CStr,
    function: *const (),
) -> std::io::Result<()> {
    let dynamic = BACKEND.get().map(|(backend, _)| backend.dynamic());
    let found = Image::select(|image| (Some(image.dynamic) == dynamic).then_some(image));
    found.iter().try_for_each(|image| image.redirect(name, function))
}
