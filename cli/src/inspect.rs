//! `anympi inspect`.

use crate::dependencies::Dependencies;
use crate::probe::{self, Service};
use anyhow::{Context, Result};
use anympi_backends::elf::Elf;
use anympi_bridge::blocks::{Layout, refusal};
use anympi_linkage::Image;
use anympi_linkage::names::{is_of_mpi, may_be_mpi};
use serde::Serialize;
use std::collections::BTreeSet;
use std::path::Path;

#[derive(Serialize)]
struct Program {
    path: String,
    abi: &'static str,
    bindings: BTreeSet<&'static str>,
    backend: String,
    /// Whether the backend and the front together serve every import.
    served: bool,
    imports: BTreeSet<String>,
    filled_in: BTreeSet<String>,
    unserved: BTreeSet<String>,
}

impl std::fmt::Display for Program {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        let list = |names: &BTreeSet<String>| match names.is_empty() {
            true => "none".into(),
            false => Vec::from_iter(names.iter().cloned()).join(", "),
        };
        writeln!(out, "{}\n  ABI: {}", self.path, self.abi)?;
        writeln!(out, "  bindings: {}", Vec::from_iter(self.bindings.iter().copied()).join(", "))?;
        writeln!(out, "  backend: {}", self.backend)?;
        let verdict = if self.served { "all" } else { "not all" };
        writeln!(out, "  imports: {} MPI symbols, {verdict} served", self.imports.len())?;
        writeln!(
            out,
            "  filled in: {}\n  not served: {}",
            list(&self.filled_in),
            list(&self.unserved)
        )
    }
}

/// The language binding that a symbol belongs to, and the function's name in lower case.
fn binding(symbol: &str) -> Option<(&'static str, String)> {
    let name = symbol.to_lowercase();
    let name = name.strip_prefix('p').unwrap_or(&name).trim_end_matches('_');
    let modern = ["_f08", "_f08ts"].iter().find_map(|ending| name.strip_suffix(ending));
    match modern {
        _ if !name.starts_with("mpi_") => None,
        Some(name) => Some(("Fortran (mpi_f08)", name.into())),
        None if symbol.ends_with('_') => Some(("Fortran (mpif.h or mpi)", name.into())),
        None => Some(("C", name.into())),
    }
}

fn binaries<'a>(program: &'a Path, found: &'a Dependencies) -> impl Iterator<Item = &'a Path> {
    let others = found.libraries.iter().filter(|library| !library.is_ours());
    others.filter_map(|library| library.path.as_deref()).chain([program])
}

/// What the Fortran library would stop the program for.
fn misplaced_sentinels(path: &Path) -> Option<String> {
    Elf::open(path).ok()?.needed().iter().find(|name| may_be_mpi(name.as_encoded_bytes()))?;
    let file = std::fs::read(path).ok()?;
    // SAFETY: the loader has just accepted the file.
    let image = unsafe { Image::of_file(&file)? };
    Some(refusal(path, &Layout::of(&image)?.find(&image, path).problem?))
}

fn imports(program: &Path, found: &Dependencies) -> BTreeSet<String> {
    let mut imports = BTreeSet::new();
    for file in binaries(program, found).filter_map(|path| Elf::open(path).ok()) {
        let names = file.imports().map(|name| String::from_utf8_lossy(name).into_owned());
        imports.extend(names.filter(|name| is_of_mpi(name.as_bytes())));
    }
    imports
}

pub fn inspect(file: &Path, report: &crate::options::Report) -> Result<()> {
    let path = if file.exists() { file.into() } else { crate::run::locate(file.as_os_str())? };
    let name = path.display().to_string();
    let elf = Elf::open(&path).with_context(|| format!("cannot inspect {name}"))?;
    if (elf.has_export("PMPI_Init") || elf.family().is_some()) && elf.soname().is_some() {
        return crate::output::show(
            &crate::list::Entry::of(&std::path::absolute(path)?, false),
            report.json,
        );
    }
    crate::run::refuse_static_mpi(&path)?;
    let found = Dependencies::of(&path)?;
    let abi = found.abi(&path)?.name();
    let choice = report.backend.choose()?;
    let answer = probe::ask(&choice.path)?;
    let imports = imports(&path, &found);
    let (mut bindings, mut filled_in) = (BTreeSet::new(), BTreeSet::new());
    let mut unserved = BTreeSet::from_iter(binaries(&path, &found).filter_map(misplaced_sentinels));
    unserved.extend(found.undefined);
    for (language, function) in imports.iter().filter_map(|symbol| binding(symbol)) {
        bindings.insert(language);
        match answer.functions.iter().find(|(name, _)| name.eq_ignore_ascii_case(&function)) {
            Some((name, Service::FilledIn)) => filled_in.insert(name.clone()),
            Some((name, Service::Absent)) => unserved.insert(name.clone()),
            _ => false,
        };
    }
    let probe::Identity { vendor, version, .. } = answer.identity;
    let (backend, served) =
        (format!("{vendor} {version} ({})", choice.path.display()), unserved.is_empty());
    let program =
        Program { path: name, abi, bindings, backend, served, imports, filled_in, unserved };
    crate::output::show(&program, report.json)
}
