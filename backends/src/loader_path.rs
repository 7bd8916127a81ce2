//! Where the dynamic loader would look for an MPI library. It cannot be asked by name, since it would
//! find our fronts.

use crate::{arch, rebind, settings};
use anympi_linkage::names::BACKEND_FILES;
use std::ffi::{CStr, OsStr};
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

/// In glibc's order: run paths and `LD_LIBRARY_PATH`, the cache, and the system's folders.
pub fn loader_folders() -> Vec<PathBuf> {
    let (mut folders, given) = (rebind::program_search_path(), settings::paths("LD_LIBRARY_PATH"));
    let is_system = |folder: &&PathBuf| {
        let is_under = |root| {
            ["lib", "lib64", &format!("lib/{}", arch::MULTIARCH)]
                .iter()
                .any(|name| **folder == Path::new(root).join(name))
        };
        (is_under("/") || is_under("/usr")) && !given.contains(folder)
    };
    let system =
        folders.split_off(folders.len() - folders.iter().rev().take_while(is_system).count());
    let cache = std::fs::read("/etc/ld.so.cache").unwrap_or_default();
    let is_mpi = |path: &&Path| BACKEND_FILES.iter().any(|name| is_named(path, name));
    let cached = cached_files(&cache).filter(is_mpi).filter_map(Path::parent);
    for folder in cached.chain(system.iter().map(PathBuf::as_path)) {
        if !folders.iter().any(|known| known == folder) {
            folders.push(folder.into());
        }
    }
    folders
}

/// A `*` in the name stands for any text.
fn is_named(path: &Path, name: &str) -> bool {
    let own = anympi_linkage::names::file_name(path.as_os_str().as_bytes());
    name.split_once('*').map_or(own == name.as_bytes(), |(start, end)| {
        own.strip_prefix(start.as_bytes()).is_some_and(|rest| rest.ends_with(end.as_bytes()))
    })
}

/// The paths that a name may stand for in a folder, which is read only for a `*`.
pub(crate) fn expand(folder: &Path, name: &str) -> Vec<PathBuf> {
    if !name.contains('*') {
        return vec![folder.join(name)];
    }
    let files = folder.read_dir().into_iter().flatten().flatten().map(|entry| entry.path());
    let mut named = Vec::from_iter(files.filter(|path| is_named(path, name)));
    named.sort();
    named
}

/// Of the files with one name, the loader takes the first. Before glibc 2.32, a table in an older
/// format stands in front.
fn cached_files(file: &[u8]) -> impl Iterator<Item = &Path> {
    const COUNT_AT: usize = 20;
    const ENTRIES_AT: usize = 48;
    const ENTRY_BYTES: usize = 24;
    const PATH_IN_ENTRY_AT: usize = 8;
    let cache = &file[memchr::memmem::find(file, b"glibc-ld.so.cache1.1").unwrap_or(file.len())..];
    let number = |at: usize| Some(u32::from_ne_bytes(*cache.get(at..)?.first_chunk()?) as usize);
    (0..number(COUNT_AT).unwrap_or(0)).map_while(move |index| {
        let offset = number(ENTRIES_AT + index * ENTRY_BYTES + PATH_IN_ENTRY_AT)?;
        let path = CStr::from_bytes_until_nul(cache.get(offset..)?).ok()?;
        Some(Path::new(OsStr::from_bytes(path.to_bytes())))
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_cache_is_read_as_ldconfig_reads_it() {
        let listing = std::process::Command::new("/sbin/ldconfig").arg("-p").output().unwrap();
        let listing = String::from_utf8(listing.stdout).unwrap();
        let listed = listing.lines().filter_map(|line| Some(Path::new(line.split_once(" => ")?.1)));
        let (listed, cache) = (Vec::from_iter(listed), std::fs::read("/etc/ld.so.cache").unwrap());
        assert!(listed.len() > 10);
        assert_eq!(Vec::from_iter(cached_files(&cache)), listed);
        for length in (0..cache.len()).step_by(97) {
            assert!(listed.starts_with(&Vec::from_iter(cached_files(&cache[..length]))));
        }
    }
}
