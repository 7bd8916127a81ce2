//! Finds a plugin as its caller's `dlopen` would.

use super::handle::{self, Handle};
use super::image::Image;
use std::ffi::{CStr, OsStr};
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

/// `dlopen` uses the run path and the `$ORIGIN` of its caller, which is now us. This gives the file
/// that the real caller would have got, where that is different.
pub(super) fn locate(name: &CStr, caller: usize) -> Option<PathBuf> {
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
