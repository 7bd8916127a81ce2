//! File names. To some vendors `ufs:data` names a file system and a file, and to others just a file.

use crate::prelude::*;
use anympi_backends::rebind::watch_loader;
use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;
use std::path::Path;

const FILE_SYSTEMS: [&str; 11] =
    ["ufs", "nfs", "lustre", "gpfs", "xfs", "panfs", "pvfs2", "daos", "ime", "quobyte", "testfs"];

/// Any file system but NFS works as a plain one.
fn prefix_for(name: &[u8]) -> &'static [u8] {
    let folder = Path::new(".").join(OsStr::from_bytes(name)).with_file_name(".");
    let folder = CString::new(folder.as_os_str().as_bytes()).unwrap_or_default();
    // SAFETY: the structure is all integers.
    let is_nfs = unsafe {
        let mut facts: libc::statfs = std::mem::zeroed();
        libc::statfs(folder.as_ptr(), &mut facts) == 0 && facts.f_type == libc::NFS_SUPER_MAGIC
    };
    if is_nfs { b"nfs:" } else { b"ufs:" }
}

fn for_backend(front: &Front, name: &CStr) -> CString {
    let bytes = name.to_bytes();
    let Some(colon) = bytes.iter().position(|&byte| byte == b':') else { return name.into() };
    let is_known =
        FILE_SYSTEMS.iter().any(|it| it.as_bytes().eq_ignore_ascii_case(&bytes[..colon]));
    let is_prefix = is_known && front.has_file_prefixes;
    let new = match has_quirk(Quirk::IgnoresFilePrefixes) {
        true => bytes[if is_prefix { colon + 1 } else { 0 }..].into(),
        false if is_prefix => [&bytes[..colon].to_ascii_lowercase(), &bytes[colon..]].concat(),
        false if has_quirk(Quirk::TakesAnyColonForAPrefix) => [prefix_for(bytes), bytes].concat(),
        false if is_known => [b"./", bytes].concat(),
        false => bytes.into(),
    };
    CString::new(new).unwrap_or_default()
}

pub fn file_open(
    front: &Front,
    comm: Comm,
    name: &CStr,
    mode: AccessMode,
    hints: Info,
    new: &mut File,
) -> Result {
    watch_loader();
    MPI.file_open(comm, &for_backend(front, name), mode, hints, new)
}

pub fn file_delete(front: &Front, name: &CStr, hints: Info) -> Result {
    watch_loader();
    MPI.file_delete(&for_backend(front, name), hints)
}
