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
    let located = (!name.is_null()).then(|| locate(unsafe { CStr::from_ptr(name) }, caller));
    let located =
        located.flatten().and_then(|path| CString::new(path.into_os_string().into_vec()).ok());
    super::keep_front_first(flags);
    let before = Image::loaded();
    // SAFETY: as above.
    let opened = unsafe { libc::dlopen(located.as_deref().map_or(name, CStr::as_ptr), flags) };
    if !opened.is_null()
        && let Err(error) = super::rebind_new(Handle::new(opened), &before)
    {
        settings::say(format_args!("cannot redirect the references of a plugin to MPI: {error}"));
        std::process::abort();
    }
    opened
}

/// `dlopen` uses the run path and the `$ORIGIN` of its caller, which is now us. This gives the file
/// that the real caller would have got, where that is different.
fn locate(name: &CStr, caller: usize) -> Option<PathBuf> {
    let path = Path::new(OsStr::from_bytes(name.to_bytes()));
    if name.to_bytes().contains(&b'/') {
        let rest = path.strip_prefix("$ORIGIN").or(path.strip_prefix("${ORIGIN}")).ok()?;
        let caller = OsStr::from_bytes(handle::file_containing(caller)?.to_bytes());
        return Some(Path::new(caller).parent()?.join(rest));
    }
    if Handle::dynamic_of_loaded(name).is_some() {
        return None;
    }
    // The common end of the two search paths is left to the loader, which also has its cache.
    let mut folders = handle::search_path_at(caller);
    let mut ours = handle::search_path_at(locate as *const () as usize);
    while !folders.is_empty() && folders.last() == ours.pop().as_ref() {
        folders.pop();
    }
    folders.iter().map(|folder| folder.join(path)).find(|file| crate::elf::Elf::open(file).is_ok())
}
