//! What is loaded along with the backend: `ANYMPI_PRELOAD`, and Cray's GPU transport.

use crate::elf::Elf;
use crate::rebind::{self, Handle, Image};
use crate::{Error, Family, Vendor, cray, settings};
use anympi_linkage::names::{self, Meaning};
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

/// The libraries of `ANYMPI_PRELOAD`, with their files where those can be read.
fn listed() -> impl Iterator<Item = (PathBuf, Option<Elf>)> {
    settings::paths("ANYMPI_PRELOAD").into_iter().map(|path| {
        let is_bare_name = !path.as_os_str().as_bytes().contains(&b'/');
        let folders =
            if is_bare_name { crate::loader_path::loader_folders() } else { vec![".".into()] };
        let file = folders.iter().find_map(|folder| Elf::open(&folder.join(&path)).ok());
        (path, file)
    })
}

/// A profiling tool has functions of MPI's, but no MPI.
fn is_tool(file: &Elf) -> bool {
    file.exports().any(names::is_c_function)
        && Family::of_real_mpi(|name| file.has_export(name)).is_none()
}

/// Loads all but the tools, for the backend to find.
pub(crate) fn before(path: &Path, backend: &Elf) -> Result<Vec<Handle>, Error> {
    let mut opened = Vec::new();
    for (path, _) in listed().filter(|(_, file)| !file.as_ref().is_some_and(is_tool)) {
        let handle = rebind::open(&path, libc::RTLD_GLOBAL);
        opened.push(handle.map_err(|reason| Error::Preload { path, reason })?);
    }
    let is_transport =
        |path: &[u8]| names::file_name(path).starts_with(cray::TRANSPORT_START.as_bytes());
    let has_transport = || {
        backend.needed().iter().any(|name| is_transport(name.as_bytes()))
            || Image::select(|image| Some(is_transport(image.file().to_bytes()))).contains(&true)
    };
    if Vendor::Cray.is_asked_for_gpus() && backend.vendor() == Vendor::Cray && !has_transport() {
        match transport(path) {
            Ok(handle) => opened.push(handle),
            // The user's may have any name.
            Err(_) if !opened.is_empty() => {}
            Err(tried) => return Err(Error::NoTransport { tried }),
        }
    }
    Ok(opened)
}

fn transport(backend: &Path) -> Result<Handle, Vec<String>> {
    let (folders, mut tried) = (cray::transport_folders(backend), Vec::new());
    for path in cray::transports_in(&folders) {
        match rebind::open(&path, libc::RTLD_GLOBAL) {
            Ok(handle) => return Ok(handle),
            Err(reason) => tried.push(format!("{}: {reason}", path.display())),
        }
    }
    let shown = folders.iter().map(|folder| folder.display().to_string());
    Err(if tried.is_empty() { shown.collect() } else { tried })
}

/// The tools, which come after the backend and must not be global: they have the names of our exports.
pub(crate) fn tools(backend: Family) -> Result<Vec<Handle>, Error> {
    let tools = listed().filter_map(|(path, file)| Some((path, file.filter(is_tool)?)));
    let open = |(path, file): (PathBuf, Elf)| {
        let linked = file.needed().iter().find_map(|name| match names::meaning(name.as_bytes())? {
            Meaning::Part(part) => Some(part.family),
            _ => None,
        });
        let opened = match linked.filter(|&family| family != backend) {
            Some(other) => Err(format!(
                "it is a tool for the {} ABI, and the backend has the {} ABI",
                other.name(),
                backend.name()
            )),
            None => rebind::open(&path, libc::RTLD_LOCAL),
        };
        opened.map_err(|reason| Error::Preload { path, reason })
    };
    tools.map(open).collect()
}
