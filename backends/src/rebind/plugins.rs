//! The `dlopen` that the backend's libraries call in place of the real one.

use super::handle::{self, Handle};
use super::image::Image;
use crate::{arch, settings};
use std::ffi::{CStr, CString, OsStr, c_char, c_int, c_void};
use std::os::unix::ffi::{OsStrExt, OsStringExt};
use std::path::{Path, PathBuf};

#[unsafe(naked)]
pub(super) unsafe extern "C" fn dlopen(name: *const c_char, flags: c_int) -> *mut c_void {
    arch::jump_with_caller!(open_for)
}

unsafe extern "C" fn open_for(name: *const c_char, flags: c_int, caller: usize) -> *mut c_void {
    // SAFETY: the arguments are those of `dlopen`.
    let given = unsafe { name.as_ref().map(|start| CStr::from_ptr(start)) };
    let located = given.and_then(|name| {
        let path = locate(name, caller).unwrap_or(OsStr::from_bytes(name.to_bytes()).into());
        CString::new(super::as_real(&path).into_vec()).ok()
    });
    let name = located.as_deref().map_or(name, CStr::as_ptr);
    // SAFETY: as above.
    if !name.is_null() && needs_backend(unsafe { CStr::from_ptr(name) }) {
        super::exposure::make_backend_global().unwrap_or_else(give_up);
    }
    let before = super::loaded();
    // SAFETY: as above.
    let opened = unsafe { libc::dlopen(name, flags) };
    if !opened.is_null() {
        super::rebind_new(Handle::new(opened), &before).unwrap_or_else(give_up);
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
    !super::exposure::is_backend_global() && super::BACKEND.get().is_some_and(|it| needs(&it.1))
}

/// `dlopen` uses the run path and the `$ORIGIN` of its caller, which is now us. This gives the file
/// that the real caller would have got, where that is different.
fn locate(name: &CStr, caller: usize) -> Option<PathBuf> {
    let path = Path::new(OsStr::from_bytes(name.to_bytes()));
    if name.to_bytes().contains(&b'/') {
        let rest = path.strip_prefix("$ORIGIN").or(path.strip_prefix("${ORIGIN}")).ok()?;
        return Some(Image::containing(caller)?.path().parent()?.join(rest));
    }
    if Handle::ask(name, drop).is_some() {
        return None;
    }
    // The common end of the two search paths is left to the loader, which also has its cache.
    let mut folders = handle::search_path_of(Image::containing(caller)?.file());
    let mut ours = handle::search_path_of(Image::own().file());
    while !folders.is_empty() && folders.last() == ours.pop().as_ref() {
        folders.pop();
    }
    folders.iter().map(|folder| folder.join(path)).find(|file| crate::elf::Elf::open(file).is_ok())
}
