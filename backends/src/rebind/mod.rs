//! Keeps the backend from calling us. Every MPI library calls MPI names through its own
//! relocations, which the dynamic loader binds to the front, with the wrong ABI. So we point them
//! back at the backend, in the library itself and in whatever it opens later.
//!
//! `RTLD_DEEPBIND` would do the same, but breaks `environ`, preloaded allocators and ASan.

mod exposure;
mod handle;
mod image;
mod plugins;

pub(crate) use exposure::backends_libraries;
pub use handle::{Handle, program_search_path, symbol_at};
pub(crate) use image::Image;
pub use image::page_size;

use crate::{Problem, arch};
use anympi_linkage::protocol::REAL;
use std::ffi::OsString;
use std::path::Path;
use std::sync::OnceLock;

/// With its soname.
static BACKEND: OnceLock<(Handle, OsString)> = OnceLock::new();

/// The names that a front, a program's copy of a front's data, or a profiling tool may define.
#[inline]
fn may_collide(name: &[u8]) -> bool {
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

/// The name under which the auditor lets a library and its dependencies be what they are.
pub(crate) fn as_real(path: &Path) -> OsString {
    let is_marked = path.as_os_str().as_encoded_bytes().starts_with(REAL.as_bytes());
    let mark = if path.is_absolute() && !is_marked { REAL } else { "" };
    OsString::from_iter([mark.as_ref(), path.as_os_str()])
}

/// The dynamic sections of the loaded libraries, sorted.
fn loaded() -> Vec<usize> {
    let mut sections = Image::select(|image| Some(image.dynamic));
    sections.sort_unstable();
    sections
}

/// Runs `open`, and takes all that it brings in for the backend's.
pub(crate) fn on_backends_behalf<T>(open: impl FnOnce() -> T) -> T {
    let (before, opened) = (loaded(), open());
    let new = loaded().into_iter().filter(|it| before.binary_search(it).is_err());
    new.for_each(exposure::note_as_backends);
    opened
}

/// Runs `open`, which loads the backend, and rebinds all that it has brought in.
pub(crate) fn isolate(
    soname: OsString,
    open: impl FnOnce() -> Result<Handle, Problem>,
) -> Result<Handle, Problem> {
    let mut before = loaded();
    let backend = open()?;
    BACKEND.get_or_init(|| (backend, soname));
    // The backend is ours to rebind even if the program has it already. So is the library that opens
    // Open MPI's plugins, which the compiler wrappers of Open MPI link to programs.
    let opener = backend.symbol(c"opal_init").and_then(|it| Image::containing(it.addr().get()));
    before.retain(|&old| old != backend.dynamic() && opener.is_none_or(|it| old != it.dynamic));
    rebind_new(backend, &before).map_err(Problem::Rebind)?;
    Ok(backend)
}

/// Rebinds `opened` and its dependencies, except for those that were loaded `before`: they are the
/// program's own, or done already.
fn rebind_new(opened: Handle, before: &[usize]) -> std::io::Result<()> {
    let Some((backend, _)) = BACKEND.get() else { return Ok(()) };
    // What another thread has loaded meanwhile may go again, so the names are copied.
    let mut new = Image::select(|image| {
        before.binary_search(&image.dynamic).is_err().then(|| (image, image.path().to_owned()))
    });
    let root = opened.dynamic();
    let mut pending = Vec::from_iter(new.extract_if(.., |(image, _)| image.dynamic == root));
    while let Some((image, _)) = pending.pop() {
        for needed in image.needed() {
            pending.extend(new.extract_if(.., |(_, path)| path.file_name() == needed.file_name()));
        }
        exposure::note_as_backends(image.dynamic);
        let wanted = |name: &[u8]| may_collide(name) || name.starts_with(b"dlopen\0");
        image.rewrite(&image.references(&arch::ADDRESS_RELOCATIONS, wanted), |name| {
            match name == c"dlopen" {
                true => Some(plugins::dlopen as *const () as usize),
                false => backend.symbol(name).map(|address| address.addr().get()),
            }
        })?;
    }
    Ok(())
}
