//! Points the references of the backend, and of each plugin that it opens, back at the backend.

use super::exposure::{self, BACKEND, may_collide};
use super::plugins::locate;
use super::{Handle, Image};
use crate::{Problem, arch, settings};
use anympi_linkage::protocol::REAL;
use std::ffi::{CStr, CString, OsStr, OsString, c_char, c_int, c_void};
use std::os::unix::ffi::{OsStrExt, OsStringExt};
use std::path::Path;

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
                true => Some(dlopen as *const () as usize),
                false => backend.symbol(name).map(|address| address.addr().get()),
            }
        })?;
    }
    Ok(())
}

/// What the backend's libraries call in place of the real one.
#[unsafe(naked)]
unsafe extern "C" fn dlopen(name: *const c_char, flags: c_int) -> *mut c_void {
    arch::jump_with_caller!(open_for)
}

unsafe extern "C" fn open_for(name: *const c_char, flags: c_int, caller: usize) -> *mut c_void {
    // SAFETY: the arguments are those of `dlopen`.
    let given = unsafe { name.as_ref().map(|start| CStr::from_ptr(start)) };
    let located = given.and_then(|name| {
        let path = locate(name, caller).unwrap_or(OsStr::from_bytes(name.to_bytes()).into());
        CString::new(as_real(&path).into_vec()).ok()
    });
    let name = located.as_deref().map_or(name, CStr::as_ptr);
    // SAFETY: as above.
    if !name.is_null() && needs_backend(unsafe { CStr::from_ptr(name) }) {
        exposure::make_backend_global().unwrap_or_else(give_up);
    }
    let before = loaded();
    // SAFETY: as above.
    let opened = unsafe { libc::dlopen(name, flags) };
    if !opened.is_null() {
        rebind_new(Handle::new(opened), &before).unwrap_or_else(give_up);
    }
    opened
}

fn give_up(error: std::io::Error) {
    settings::say(format_args!("cannot redirect the references of a plugin to MPI: {error}"));
    std::process::abort();
}

fn needs_backend(plugin: &CStr) -> bool {
    let needs = |soname: &OsStr| {
        let file = crate::elf::Elf::open(Path::new(OsStr::from_bytes(plugin.to_bytes())));
        file.is_ok_and(|file| file.needed().contains(&soname))
    };
    !exposure::is_backend_global() && BACKEND.get().is_some_and(|it| needs(&it.1))
}
