//! Keeps the backend from calling us. Every MPI library calls MPI names through its own
//! relocations, which the dynamic loader binds to the front, with the wrong ABI. So we point them
//! back at the backend, in the library itself and in whatever it opens later.
//!
//! `RTLD_DEEPBIND` would do the same, but breaks `environ`, preloaded allocators and ASan.

mod exposure;
mod handle;
mod image;
mod plugins;

pub(crate) use handle::file_containing;
pub use handle::{Handle, program_search_path, symbol_at};
pub(crate) use image::loaded_files;
pub use image::page_size;

use crate::{Problem, arch};
use image::Image;
use std::ffi::{CStr, OsString};
use std::sync::OnceLock;

/// With its soname.
static BACKEND: OnceLock<(Handle, OsString)> = OnceLock::new();

/// The names that a front, a program's copy of a front's data, or a profiling tool may define.
fn may_collide(name: &CStr) -> bool {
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
    STARTS.iter().any(|start| name.to_bytes().starts_with(start.as_bytes()))
}

/// Runs `open`, which loads the backend, and rebinds all that it has brought in.
pub(crate) fn isolate(
    soname: OsString,
    open: impl FnOnce() -> Result<Handle, Problem>,
) -> Result<Handle, Problem> {
    let mut before = Image::loaded();
    let backend = open()?;
    BACKEND.get_or_init(|| (backend, soname));
    // The backend is ours to rebind even if the program has opened it already.
    before.retain(|image| image.dynamic != backend.dynamic());
    rebind_new(backend, &before).map_err(Problem::Rebind)?;
    Ok(backend)
}

/// Rebinds `opened` and its dependencies, except for those that were loaded `before`: they are the
/// program's own, or done already.
fn rebind_new(opened: Handle, before: &[Image]) -> std::io::Result<()> {
    let Some((backend, _)) = BACKEND.get() else { return Ok(()) };
    let mut new = Image::loaded();
    // The loader keeps its order, so this spares most of the search.
    new.drain(..before.iter().zip(&new).take_while(|(old, it)| old.dynamic == it.dynamic).count());
    new.retain(|image| before.iter().all(|old| old.dynamic != image.dynamic));
    let mut pending = vec![opened.dynamic()];
    while let Some(dynamic) = pending.pop() {
        let Some(position) = new.iter().position(|image| image.dynamic == dynamic) else {
            continue;
        };
        let image = new.swap_remove(position);
        if !new.is_empty() {
            pending.extend(image.needed().filter_map(Handle::dynamic_of_loaded));
        }
        exposure::note_rebound(&image);
        image.rewrite(&arch::ADDRESS_RELOCATIONS, |name| match name {
            _ if name == c"dlopen" => Some(plugins::dlopen as *const () as usize),
            _ if may_collide(name) => backend.symbol(name).map(|address| address.as_ptr() as usize),
            _ => None,
        })?;
    }
    Ok(())
}
