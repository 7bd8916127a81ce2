//! Decides, inside the image, which of the host's libraries a program gets. A process has one library of
//! each soname. That is the image's, unless it has none, or one that the host's MPI cannot use.

use super::loader::{Entry, Links, Loader};
use super::mounts::{HOST, Mount, below};
use super::parts::{self, GLIBC};
use super::survey::{Survey, file_name, plugin_folders};
use anyhow::{Result, bail, ensure};
use anympi_backends::elf::Elf;
use anympi_linkage::names::{self, INTERNAL_LIBRARIES};
use serde::{Deserialize, Serialize};
use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

#[derive(Default, Serialize, Deserialize)]
pub struct Fit {
    /// The host's folders.
    pub folders: Vec<Mount>,
    /// The host's files over the image's, and the libraries' data.
    pub files: Vec<Mount>,
    /// The image's libraries, and those that the host adds.
    pub cache: Vec<Entry>,
    /// What must come before the image's `LD_LIBRARY_PATH`, by name.
    pub first: BTreeMap<String, PathBuf>,
    pub variables: BTreeMap<String, PathBuf>,
    /// Why each of the image's libraries is replaced that is.
    pub reasons: Vec<String>,
}

impl Fit {
    /// Where a file of the host's is in the container.
    pub fn inner(&self, path: &Path) -> PathBuf {
        let is_moved = |mount: &Mount| {
            let is_related = path.starts_with(&mount.source) || mount.source.parent() == Some(path);
            is_related && mount.source != mount.target
        };
        if self.folders.iter().any(is_moved) { below(HOST, path) } else { path.into() }
    }
}

/// The auditor answers the program's requests for these.
fn is_mpi(name: &str) -> bool {
    names::meaning(name.as_bytes()).is_some()
        || INTERNAL_LIBRARIES.matching(name.as_bytes()).is_some()
}

/// A version or symbol that `user` takes from the host's library, and that the image's lacks.
fn lack(user: &Path, name: &str, [hosts, images]: [&Path; 2], by_symbols: bool) -> Option<String> {
    let (needed, versions) = (Links::of(user).needed_versions, Links::of(images).versions);
    if let Some((_, version)) =
        needed.into_iter().find(|it| it.0 == name && !versions.contains(&it.1))
    {
        return Some(version);
    }
    let [user, hosts, images] =
        [user, hosts, images].map(|it| by_symbols.then(|| Elf::open(it).ok())?);
    let (user, hosts, images) = (user?, hosts?, images?);
    let imports = HashSet::<_>::from_iter(user.imports());
    let mut taken = BTreeSet::from_iter(hosts.exports().filter(|symbol| imports.contains(symbol)));
    images.exports().for_each(|symbol| _ = taken.remove(symbol));
    taken.first().map(|symbol| String::from_utf8_lossy(symbol).into())
}

/// A version that the image's library has, and the host's has not.
fn surplus([hosts, images]: [&Path; 2]) -> Option<String> {
    Links::of(images).versions.difference(&Links::of(hosts).versions).last().cloned()
}

struct Fitting<'a> {
    survey: &'a Survey,
    loader: Loader,
    /// What the program links to.
    programs: BTreeMap<String, PathBuf>,
    /// The host's libraries that may get loaded.
    used: BTreeSet<&'a str>,
    /// Those among them that take the place of the image's.
    replacing: BTreeSet<&'a str>,
    reasons: Vec<String>,
}

impl<'a> Fitting<'a> {
    fn hosts(&self, name: &str) -> PathBuf {
        below(HOST, &self.survey.libraries[name].path)
    }

    fn images(&self, name: &str) -> Option<PathBuf> {
        let found = || self.loader.find(name, &Links::default(), &[]);
        self.programs.get(name).cloned().or_else(found)
    }

    fn is_glibcs(&self, name: &str) -> bool {
        GLIBC.contains(&name) || self.survey.interpreter.ends_with(name)
    }

    fn is_of_host(&self, name: &str) -> bool {
        parts::is_of_host(name) && !self.programs.contains_key(name)
    }

    fn take(&mut self, name: &'a str) -> Result<()> {
        if self.used.insert(name) { self.serve(&self.hosts(name), name) } else { Ok(()) }
    }

    /// Sees to all that a file of the host's needs.
    fn serve(&mut self, file: &Path, user: &str) -> Result<()> {
        for name in Links::of(file).needed {
            let Some((name, _)) = self.survey.libraries.get_key_value(&name) else { continue };
            let (hosts, is_glibcs) = (self.hosts(name), self.is_glibcs(name));
            let Some(images) = self.images(name).filter(|_| !self.is_of_host(name)) else {
                let is_tied =
                    || Links::of(&hosts).needed_versions.iter().any(|it| it.1 == "GLIBC_PRIVATE");
                if is_glibcs && is_tied() {
                    self.replace_glibc(format!("{user} needs {name}, which the image lacks"))?;
                }
                self.take(name)?;
                continue;
            };
            // Functions have moved between glibc's parts, and its versions tell all.
            let lacking = (!self.replacing.contains(&**name))
                .then(|| lack(file, name, [&hosts, &images], !is_glibcs));
            let Some(lacking) = lacking.flatten() else { continue };
            let reason = format!("{user} needs {lacking}, which the image's {name} lacks");
            if is_glibcs {
                self.replace_glibc(reason)?;
            } else {
                self.allow([&hosts, &images], name, reason)?;
                self.replacing.insert(name);
                self.take(name)?;
            }
        }
        Ok(())
    }

    fn allow(&mut self, files: [&Path; 2], name: &str, reason: String) -> Result<()> {
        if let Some(version) = surplus(files) {
            bail!(
                "the host's MPI cannot run in this image: {reason}, and the host's {name} cannot take \
                 its place, since that lacks {version}. Use another image or another MPI"
            );
        }
        self.reasons.push(reason);
        Ok(())
    }

    fn replace_glibc(&mut self, reason: String) -> Result<()> {
        if !self.replacing.contains(GLIBC[0]) {
            let images = self.images(GLIBC[0]).unwrap_or_default();
            self.allow([&self.hosts(GLIBC[0]), &images], GLIBC[0], reason)?;
            let parts = Vec::from_iter(
                self.survey.libraries.keys().map(String::as_str).filter(|it| self.is_glibcs(it)),
            );
            self.replacing.extend(&parts);
            self.used.extend(parts);
        }
        Ok(())
    }

    /// What cannot be served is left to fail if it is ever opened, as a plugin may.
    fn take_optional(&mut self) {
        let survey = self.survey;
        // A run path leads to those outside the system's folders, whatever the image has.
        let is_apart = |path: &Path| {
            survey.installations.iter().any(|(root, it)| !it.is_systems && path.starts_with(root))
        };
        let apart =
            survey.libraries.iter().filter(|(_, library)| is_apart(&library.path)).map(|it| it.0);
        let is_wanted = |name: &&String| self.is_of_host(name) || self.images(name).is_none();
        let mut waiting =
            Vec::from_iter(survey.opened.iter().filter(is_wanted).chain(apart).map(String::as_str));
        let mut tried = BTreeSet::new();
        loop {
            waiting.extend(
                self.used
                    .iter()
                    .flat_map(|name| &survey.libraries[*name].plugins)
                    .map(String::as_str),
            );
            waiting.retain(|name| tried.insert(*name));
            if waiting.is_empty() {
                return;
            }
            for name in std::mem::take(&mut waiting) {
                let outcome = self.take(name);
                self.reasons
                    .extend(outcome.err().map(|error| format!("{name} will not load: {error}")));
            }
        }
    }

    /// An installation keeps its path, unless the image has files of its own there.
    fn folders(&self) -> Vec<Mount> {
        let identity = |path: &Path| path.metadata().map(|it| (it.dev(), it.ino())).ok();
        let is_free = |folder: &PathBuf| {
            identity(folder) == identity(&below(HOST, folder))
                || folder.read_dir().map_or(!folder.exists(), |mut files| files.next().is_none())
        };
        let mounts = self.survey.installations.values().flat_map(|installation| {
            let stays = !installation.is_systems && installation.folders.iter().all(is_free);
            let target =
                move |folder: &PathBuf| if stays { folder.clone() } else { below(HOST, folder) };
            installation.folders.iter().map(move |folder| Mount::read_only(folder, target(folder)))
        });
        mounts.collect()
    }

    fn result(self) -> Result<Fit> {
        let mut fit = Fit { folders: self.folders(), ..Fit::default() };
        let mut added = BTreeMap::new();
        for &name in &self.used {
            let path = &self.survey.libraries[name].path;
            let (inner, images) = (fit.inner(path), self.images(name));
            if images.is_none() || self.is_of_host(name) {
                added.insert(name, inner.clone());
            } else if self.replacing.contains(name) {
                let interpreter = Some(&self.survey.interpreter).filter(|it| it.ends_with(name));
                for file in images.iter().chain(interpreter) {
                    fit.files.push(Mount::read_only(path, file.canonicalize()?));
                }
            }
            let Some(part) = parts::part(name) else { continue };
            fit.files.extend(part.data.iter().map(|path| Mount::read_only(path, path)));
            if inner != *path {
                let plugins = plugin_folders(name, &inner).next().filter(|folder| folder.exists());
                let told =
                    [part.root_variable.zip(Some(HOST.into())), part.plugins_variable.zip(plugins)];
                fit.variables
                    .extend(told.into_iter().flatten().map(|(name, path)| (name.into(), path)));
            }
        }
        if self.replacing.contains(GLIBC[0]) {
            fit.variables.insert("GCONV_PATH".into(), self.hosts(GLIBC[0]).with_file_name("gconv"));
        }

        // A run path, or the image's LD_LIBRARY_PATH, could lead the host's MPI to parts of the image's.
        let is_part =
            |name: &str| self.is_of_host(name) && names::meaning(name.as_bytes()).is_none();
        let of_host = || added.iter().filter(|(name, _)| is_part(name));
        let mut apart = self.survey.installations.iter().filter(|(_, it)| !it.is_systems);
        if apart.any(|(root, _)| fit.inner(root) != *root)
            || of_host().any(|it| self.images(it.0).is_some())
        {
            for (name, inner) in of_host() {
                // A library looks for its plugins beside the name by which it was found.
                fit.first.extend(
                    plugin_folders(name, inner).take(1).map(|folder| (file_name(&folder), folder)),
                );
                fit.first.insert(name.to_string(), inner.clone());
            }
        }
        fit.cache = self.loader.entries;
        fit.cache.retain(|entry| !entry.is_native() || !added.contains_key(&*entry.name));
        fit.cache.extend(added.iter().map(|(name, path)| Entry::new(name, path)));
        Ok(Fit { reasons: self.reasons, ..fit })
    }
}

pub fn fit(survey: &Survey, program: &Path) -> Result<Fit> {
    let (loader, mut programs) = (Loader::here(), BTreeMap::new());
    loader.follow(&program.canonicalize()?, &[], is_mpi, &mut programs);
    let (used, replacing, reasons) = Default::default();
    let mut fitting = Fitting { survey, loader, programs, used, replacing, reasons };
    ensure!(
        survey.interpreter.exists() && fitting.images(GLIBC[0]).is_some(),
        "the image has no glibc ({} and {}), which the host's MPI needs",
        survey.interpreter.display(),
        GLIBC[0]
    );
    fitting.take(&survey.backend)?;
    survey.listed.iter().try_for_each(|name| fitting.take(name))?;
    survey.ours.iter().try_for_each(|file| fitting.serve(file, "anympi"))?;
    fitting.take_optional();
    fitting.result()
}
