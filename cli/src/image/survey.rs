//! All the files of the host that its MPI and anympi may load.

use super::loader::{Links, Loader};
use super::mounts::{HOST, Mount, TREE, below};
use super::parts::{self, GLIBC, LIBRARY_VARIABLES, OPENED};
use anyhow::{Context, Result};
use anympi_backends::elf::Elf;
use anympi_backends::search::Choice;
use anympi_backends::{Family, Vendor, settings};
use serde::{Deserialize, Serialize};
use std::collections::{BTreeMap, BTreeSet};
use std::path::{Component, Path, PathBuf};

/// The image has folders of these names, with its own libraries.
const SYSTEMS: [&str; 6] =
    ["/usr/lib", "/usr/lib64", "/usr/local/lib", "/usr/local/lib64", "/lib", "/lib64"];

#[derive(Serialize, Deserialize)]
pub struct Library {
    /// With no link in it.
    pub path: PathBuf,
    /// Their keys in [`Survey::libraries`].
    pub plugins: Vec<String>,
}

/// Folders that keep their places relative to each other.
#[derive(Default, Serialize, Deserialize)]
pub struct Installation {
    pub folders: BTreeSet<PathBuf>,
    pub is_systems: bool,
}

#[derive(Serialize, Deserialize)]
pub struct Survey {
    /// By soname or, for what is opened by its path, by file name.
    pub libraries: BTreeMap<String, Library>,
    pub backend: String,
    /// What `ANYMPI_PRELOAD` lists.
    pub listed: Vec<String>,
    /// What the backend may open.
    pub opened: Vec<String>,
    /// Our own files, by their paths in the container.
    pub ours: Vec<PathBuf>,
    /// The path by which programs ask for the dynamic loader.
    pub interpreter: PathBuf,
    pub installations: BTreeMap<PathBuf, Installation>,
}

pub fn file_name(path: &Path) -> String {
    path.file_name().unwrap_or_default().to_string_lossy().into()
}

fn entries(folder: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    folder.read_dir().into_iter().flatten().flatten().map(|entry| entry.path())
}

/// A library, or those in a folder.
fn libraries_at(path: &Path) -> Vec<PathBuf> {
    let files = entries(path).chain([path.into()]);
    files.filter(|file| file_name(file).contains(".so") && file.is_file()).collect()
}

/// The folders of plugins that belong with a library.
pub fn plugin_folders(name: &str, library: &Path) -> impl Iterator<Item = PathBuf> {
    parts::part(name).into_iter().flat_map(|part| part.plugins).map(|it| library.with_file_name(it))
}

impl Survey {
    pub fn of(backend: &Choice) -> Result<Self> {
        let (loader, mut found) = (Loader::here(), BTreeMap::new());
        let add = |file: &Path, found: &mut BTreeMap<String, PathBuf>| {
            found.entry(file_name(file)).or_insert(file.into());
            loader.follow(file, &[], |_| false, found);
            file_name(file)
        };
        let (library, command) = (backend.inspect()?, std::env::current_exe()?);
        let interpreter = PathBuf::from(
            Elf::open(&command)?.interpreter().context("no dynamic loader is known")?,
        );
        let key =
            library.soname().map_or(file_name(&backend.path), |it| it.to_string_lossy().into());
        found.insert(key.clone(), backend.path.clone());
        loader.follow(&backend.path, &[], |_| false, &mut found);

        let links = Links::of(&backend.path);
        let fabric = (library.vendor() == Vendor::Intel).then_some("libfabric.so.1");
        let named =
            OPENED.into_iter().chain(fabric).filter_map(|name| loader.find(name, &links, &[]));
        let listed_in = |variable: &str| {
            Vec::from_iter(settings::paths(variable).into_iter().flat_map(|path| {
                let name = path.to_str().filter(|it| !it.contains('/'));
                libraries_at(&name.and_then(|it| loader.find(it, &links, &[])).unwrap_or(path))
            }))
        };
        let listed = listed_in("ANYMPI_PRELOAD").iter().map(|file| add(file, &mut found)).collect();
        let opened = LIBRARY_VARIABLES.into_iter().flat_map(listed_in).chain(named);
        let opened = opened.map(|file| add(&file, &mut found)).collect();

        let mut ours = vec![command];
        ours.extend(Family::ALL.map(crate::tree::front).into_iter().collect::<Result<Vec<_>>>()?);
        ours.iter().for_each(|file| loader.follow(file, &[], |_| false, &mut found));
        let glibc = GLIBC.iter().filter_map(|name| loader.find(name, &Links::default(), &[]));
        glibc.chain([interpreter.clone()]).for_each(|file| drop(add(&file, &mut found)));

        let prefix = crate::tree::prefix()?;
        let ours = ours
            .iter()
            .map(|file| Path::new(TREE).join(file.strip_prefix(&prefix).unwrap_or(file)))
            .collect();
        let (libraries, installations) = Default::default();
        let mut survey =
            Self { libraries, backend: key, listed, opened, ours, interpreter, installations };
        while let Some((name, file)) =
            found.iter().find(|(name, _)| !survey.libraries.contains_key(*name))
        {
            let (name, file) = (name.clone(), std::path::absolute(file)?);
            let path =
                file.canonicalize().with_context(|| format!("cannot read {}", file.display()))?;
            let plugins = plugin_folders(&name, &path).flat_map(|folder| libraries_at(&folder));
            let plugins = plugins.map(|plugin| add(&plugin, &mut found)).collect();
            survey.include(&name, &path);
            // A library may know its own folder by the way of a link.
            if file.components().all(|it| it != Component::ParentDir)
                && !SYSTEMS.iter().any(|it| file.starts_with(it))
            {
                survey.include(&name, &file);
            }
            survey.libraries.insert(name, Library { path, plugins });
        }
        Ok(survey)
    }

    fn include(&mut self, name: &str, file: &Path) {
        let system = SYSTEMS.into_iter().map(Path::new).find(|folder| file.starts_with(folder));
        let lib =
            file.ancestors().find(|folder| folder.ends_with("lib") || folder.ends_with("lib64"));
        let (root, folders): (_, Vec<_>) = match (system, lib.and_then(Path::parent)) {
            (Some(system), _) => {
                let start = parts::part(name).and_then(|part| part.moved_data);
                let starts_so =
                    |path: &PathBuf| start.is_some_and(|it| file_name(path).starts_with(it));
                let data =
                    ["/etc", "/usr/share", "/usr/local/etc", "/usr/local/share"].map(Path::new);
                (
                    system,
                    data.into_iter()
                        .flat_map(entries)
                        .filter(starts_so)
                        .chain([system.into()])
                        .collect(),
                )
            }
            (None, Some(prefix)) => {
                (prefix, ["lib", "lib64", "etc", "share", "opt"].map(|it| prefix.join(it)).into())
            }
            _ => (
                file.parent().unwrap_or(file),
                file.parent().map(PathBuf::from).into_iter().collect(),
            ),
        };
        let installation = self.installations.entry(root.into()).or_default();
        installation.is_systems = system.is_some();
        installation.folders.extend(folders.into_iter().filter(|folder| folder.exists()));
    }

    /// All of it, where no loader looks.
    pub fn mounts(&self) -> Vec<Mount> {
        let folders = self.installations.values().flat_map(|installation| &installation.folders);
        folders.map(|folder| Mount::read_only(folder, below(HOST, folder))).collect()
    }
}
