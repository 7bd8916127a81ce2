//! `anympi list`.

use crate::probe::{self, Identity};
use anyhow::Result;
use anympi_backends::elf::Elf;
use anympi_backends::{Problem, cray, search, settings};
use serde::Serialize;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

#[derive(Serialize)]
pub struct Entry {
    path: String,
    chosen: bool,
    #[serde(flatten)]
    identity: Option<Identity>,
    /// Why it cannot be used.
    broken: Option<String>,
}

impl Entry {
    pub fn of(library: &Path, chosen: bool) -> Self {
        let answer = probe::ask(library);
        let broken = answer.as_ref().err().map(|error| {
            // The rest of the front's message is about a setting that the user has not made.
            let message = error.to_string();
            let cause = message.split_once("): ").filter(|_| message.starts_with("cannot use "));
            let cause = cause.and_then(|(_, rest)| rest.split(". Set ANYMPI_BACKEND").next());
            cause.unwrap_or(&message).into()
        });
        let identity = answer.ok().map(|answer| answer.identity);
        Self { path: library.display().to_string(), chosen, identity, broken }
    }
}

impl std::fmt::Display for Entry {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        writeln!(out, "{} {}", if self.chosen { '*' } else { ' ' }, self.path)?;
        match &self.identity {
            Some(identity) => writeln!(out, "    {identity}"),
            None => writeln!(out, "    broken: {}", self.broken.as_deref().unwrap_or_default()),
        }
    }
}

#[derive(Serialize)]
struct Listing {
    libraries: Vec<Entry>,
    /// Why one was chosen, or why none.
    choice: String,
}

impl std::fmt::Display for Listing {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        self.libraries.iter().try_for_each(|entry| entry.fmt(out))?;
        let is_chosen = self.libraries.iter().any(|entry| entry.chosen);
        writeln!(
            out,
            "{}: {}",
            if is_chosen { "* is chosen" } else { "None is chosen" },
            self.choice
        )
    }
}

fn is_same_file(one: &Path, other: &Path) -> bool {
    let identity = |path: &Path| path.metadata().map(|file| (file.dev(), file.ino())).ok();
    identity(one).is_some() && identity(one) == identity(other)
}

fn prefixes() -> Result<Vec<PathBuf>> {
    let launchers = settings::paths("PATH").into_iter().flat_map(|folder| {
        let launcher = folder.join("mpiexec");
        [launcher.canonicalize().ok(), launcher.exists().then_some(launcher)]
    });
    let on_path = launchers.filter_map(|launcher| Some(launcher?.ancestors().nth(2)?.into()));
    let active =
        ["VIRTUAL_ENV", "CONDA_PREFIX", "I_MPI_ROOT"].into_iter().filter_map(settings::value);
    let active = active.map(PathBuf::from).chain(cray::module_prefix());
    Ok(on_path.chain(active).chain([crate::tree::prefix()?]).collect())
}

pub fn list(report: &crate::options::Report) -> Result<()> {
    let choice = report.backend.choose();
    let mut folders: Vec<_> =
        prefixes()?.iter().flat_map(|it| search::library_folders(it)).collect();
    folders.extend(anympi_backends::loader_path::loader_folders());
    let mut files: Vec<PathBuf> = choice.iter().map(|choice| choice.path.clone()).collect();
    for file in search::candidates(&folders) {
        let is_front = matches!(Elf::open_backend(&file), Err(Problem::OwnFront));
        if !is_front && !files.iter().any(|known| is_same_file(known, &file)) {
            files.push(file);
        }
    }
    let entry = |(index, file): (usize, &PathBuf)| Entry::of(file, index == 0 && choice.is_ok());
    let libraries = files.iter().enumerate().map(entry).collect();
    let choice = choice.map_or_else(|error| error.to_string(), |choice| choice.reason);
    crate::output::show(&Listing { libraries, choice }, report.json)
}
