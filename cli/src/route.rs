//! How the dynamic loader is made to give a program the front, or the backend itself.

use crate::dependencies::{Dependencies, Dependency};
use crate::tree::Front;
use anyhow::{Context, Result, ensure};
use anympi_backends::settings;
use std::ffi::{OsStr, OsString};
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::io::ErrorKind::AlreadyExists;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::{DirBuilderExt, MetadataExt, symlink};
use std::path::{Path, PathBuf};

#[derive(Default)]
pub struct Route {
    pub folders: Vec<PathBuf>,
    pub preloads: Vec<PathBuf>,
}

impl Route {
    pub fn to_fronts(fronts: &[Front]) -> Result<Self> {
        let folders = fronts.iter().map(|front| front.folder()).collect::<Result<_>>()?;
        Ok(Self { folders, preloads: Vec::new() })
    }

    /// `found` is what the loader gives with the front's folder on its path. An RPATH comes before
    /// that path, and only a preload before an RPATH.
    pub fn translating(front: Front, found: &Dependencies) -> Result<Self> {
        let (mut route, folder) = (Self::to_fronts(&[front])?, front.folder()?);
        for Dependency { name, path } in found.of_mpi() {
            let ours = folder.join(Path::new(name).file_name().unwrap_or_default());
            if path.as_deref().is_none_or(|path| !is_same_file(path, &ours)) {
                route.preloads.push(ours);
            }
        }
        Ok(route)
    }

    /// The least intrusive route to the backend itself, if that has all that the program imports.
    pub fn direct(program: &Path, backend: &Path) -> Result<Option<Self>> {
        let usual = Dependencies::of(program, &Self::default())?;
        if reaches(&usual, backend) {
            return Ok(Some(Self::default()));
        }
        let home = backend.parent().context("the backend is in no folder")?;
        let by_folder = Self { folders: vec![home.into()], preloads: Vec::new() };
        let found = Dependencies::of(program, &by_folder)?;
        if reaches(&found, backend) && !displaces(&usual, &found) {
            return Ok(Some(by_folder));
        }
        // The program knows the backend by other names, or its folder holds more than MPI.
        let counterpart = |library: &Dependency| {
            let name = Path::new(&library.name).file_name().unwrap_or_default();
            let text = name.to_string_lossy();
            let spellings =
                [text.replace("libmpich", "libmpi"), text.replace("libmpi", "libmpich")];
            let mut siblings =
                spellings.iter().map(|name| home.join(name)).chain([home.join(name)]);
            let is_binding = !text.starts_with("libmpi.") && !text.starts_with("libmpich.");
            (
                name.into(),
                siblings.find(|file| is_binding && file.exists()).unwrap_or(backend.into()),
            )
        };
        let links: Vec<(OsString, PathBuf)> = usual.of_mpi().map(counterpart).collect();
        let mut by_links = Self { folders: vec![folder_of_links(&links)?], preloads: Vec::new() };
        if reaches(&Dependencies::of(program, &by_links)?, backend) && !uses_origin(backend) {
            return Ok(Some(by_links));
        }
        by_links.preloads = links.into_iter().map(|link| link.1).collect();
        Ok(reaches(&Dependencies::of(program, &by_links)?, backend).then_some(by_links))
    }

    pub fn variables(&self) -> Result<Vec<(&'static str, OsString)>> {
        let mut variables = Vec::new();
        if !self.folders.is_empty() {
            let inherited = std::env::var_os("LD_LIBRARY_PATH").filter(|list| !list.is_empty());
            let inherited = inherited.iter().flat_map(std::env::split_paths);
            let folders = self.folders.iter().cloned().chain(inherited);
            variables.push(("LD_LIBRARY_PATH", joined(folders)?));
        }
        if !self.preloads.is_empty() {
            // Profiling tools and sanitizers must stay ahead of MPI.
            let ours = self.preloads.iter().map(|file| without_spaces(file));
            let ours = ours.collect::<Result<Vec<_>>>()?;
            variables.push((
                "LD_PRELOAD",
                joined(settings::paths("LD_PRELOAD").into_iter().chain(ours))?,
            ));
        }
        Ok(variables)
    }
}

fn joined(paths: impl Iterator<Item = PathBuf>) -> Result<OsString> {
    let mut distinct = Vec::new();
    for path in paths {
        if !distinct.contains(&path) {
            distinct.push(path);
        }
    }
    Ok(std::env::join_paths(distinct)?)
}

pub fn is_same_file(one: &Path, other: &Path) -> bool {
    let identity = |path: &Path| path.metadata().map(|file| (file.dev(), file.ino())).ok();
    identity(one).is_some() && identity(one) == identity(other)
}

/// `$ORIGIN` would be the folder of a link to the library.
fn uses_origin(library: &Path) -> bool {
    anympi_backends::elf::Elf::open(library).is_ok_and(|file| file.run_path().contains("ORIGIN"))
}

/// Whether all of the program's MPI is the backend's, with nothing missing.
fn reaches(found: &Dependencies, backend: &Path) -> bool {
    let home = |file: &Path| Some(file.canonicalize().ok()?.parent()?.to_owned());
    let is_backends = |library: &Dependency| match &library.path {
        Some(path) if library.is_mpi_library() => is_same_file(path, backend),
        Some(path) => home(path) == home(backend),
        None => false,
    };
    found.undefined.is_empty() && found.of_mpi().all(is_backends)
}

/// Whether a library other than MPI's comes from another file.
fn displaces(usual: &Dependencies, found: &Dependencies) -> bool {
    let mut others = usual.libraries.iter().filter(|library| library.front().is_none());
    others.any(|usual| {
        let namesake = found.libraries.iter().find(|library| library.name == usual.name);
        let paths = usual.path.as_deref().zip(namesake.and_then(|library| library.path.as_deref()));
        paths.is_some_and(|(one, other)| one != other && !is_same_file(one, other))
    })
}

/// `LD_PRELOAD` takes a space for a separator.
fn without_spaces(file: &Path) -> Result<PathBuf> {
    match file.parent().zip(file.file_name()) {
        Some((folder, name)) if file.as_os_str().as_bytes().contains(&b' ') => {
            let link = OsStr::new("folder");
            Ok(folder_of_links(&[(link.into(), folder.into())])?.join(link).join(name))
        }
        _ => Ok(file.into()),
    }
}

/// The same links always get the same folder, so that nothing piles up although nobody removes it.
fn folder_of_links(links: &[(OsString, PathBuf)]) -> Result<PathBuf> {
    let unless_there = |made: std::io::Result<()>| match made {
        Err(error) if error.kind() != AlreadyExists => Err(error),
        _ => Ok(()),
    };
    // SAFETY: this has no preconditions.
    let user = unsafe { libc::geteuid() };
    // TMPDIR may hold a space itself.
    let base = PathBuf::from(format!("/tmp/anympi-{user}"));
    let failure = || format!("cannot make links in {}", base.display());
    unless_there(std::fs::DirBuilder::new().mode(0o700).create(&base)).with_context(failure)?;
    let found = base.symlink_metadata()?;
    let is_private = found.is_dir() && found.uid() == user && found.mode() & 0o077 == 0;
    ensure!(is_private, "{} is not a private folder of yours; remove it", base.display());
    let folder =
        base.join(format!("{:x}", BuildHasherDefault::<DefaultHasher>::new().hash_one(links)));
    unless_there(std::fs::create_dir(&folder)).with_context(failure)?;
    for (name, target) in links {
        unless_there(symlink(target, folder.join(name))).with_context(failure)?;
    }
    Ok(folder)
}
