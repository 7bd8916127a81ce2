//! What a program would be linked to. The dynamic loader is asked, as `ldd` asks it, since only it
//! knows all its rules. None of the program's code runs.

use crate::route::Route;
use crate::tree::Front;
use anyhow::{Context, Result, bail};
use anympi_backends::elf::Elf;
use std::collections::BTreeSet;
use std::ffi::{OsStr, OsString};
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::process::Command;

pub struct Dependency {
    pub name: OsString,
    /// `None` if it was not found.
    pub path: Option<PathBuf>,
}

pub struct Dependencies {
    pub libraries: Vec<Dependency>,
    /// MPI's symbols that are needed and that no library has.
    pub undefined: BTreeSet<String>,
}

fn split_once<'a>(line: &'a [u8], mark: &str) -> Option<(&'a [u8], &'a [u8])> {
    let at = line.windows(mark.len()).position(|window| window == mark.as_bytes())?;
    Some((&line[..at], &line[at + mark.len()..]))
}

/// Reads `NAME => PATH (ADDRESS)`, `NAME => not found` or `PATH (ADDRESS)`.
fn dependency(line: &[u8]) -> Option<Dependency> {
    let line = line.strip_prefix(b"\t")?;
    if let Some(name) = line.strip_suffix(b" => not found") {
        return Some(Dependency { name: OsStr::from_bytes(name).into(), path: None });
    }
    let line = &line[..line.iter().rposition(|&byte| byte == b'(')?.checked_sub(1)?];
    let (name, path) = split_once(line, " => ").unwrap_or((line, line));
    let path = Some(OsStr::from_bytes(path).into());
    Some(Dependency { name: OsStr::from_bytes(name).into(), path })
}

impl Dependency {
    pub fn front(&self) -> Option<Front> {
        Front::by_soname(Path::new(&self.name).file_name()?)
    }

    pub fn is_mpi_library(&self) -> bool {
        let file = self.path.as_deref().and_then(|path| Elf::open(path).ok());
        file.is_some_and(|file| file.has_export("PMPI_Init"))
    }
}

impl Dependencies {
    pub fn of(program: &Path, route: &Route) -> Result<Self> {
        let own = Elf::open(&std::env::current_exe()?)?;
        let mut loader = Command::new(own.interpreter().context("no dynamic loader is known")?);
        // $ORIGIN is the folder of the real file when the kernel starts a program.
        loader.arg(program.canonicalize()?).envs(route.variables()?);
        loader.envs(["LD_TRACE_LOADED_OBJECTS", "LD_WARN", "LD_BIND_NOW"].map(|name| (name, "1")));
        let output = loader.output().context("cannot start the dynamic loader")?;
        let (listing, errors) = (output.stdout, String::from_utf8_lossy(&output.stderr));
        if listing.is_empty() {
            bail!("the dynamic loader refuses {}: {}", program.display(), errors.trim());
        }
        let undefined = errors.lines().filter_map(|line| line.strip_prefix("undefined symbol: "));
        let undefined = undefined.filter_map(|rest| rest.split(['\t', ',']).next());
        Ok(Self {
            libraries: listing.split(|&byte| byte == b'\n').filter_map(dependency).collect(),
            undefined: undefined.filter(|name| is_of_mpi(name)).map(String::from).collect(),
        })
    }

    /// The libraries that a front stands in for.
    pub fn of_mpi(&self) -> impl Iterator<Item = &Dependency> {
        self.libraries.iter().filter(|library| library.front().is_some())
    }

    /// The front for the one ABI that the program uses, if it uses any.
    pub fn front(&self, program: &Path) -> Result<Option<Front>> {
        let (program, mut all) = (program.display(), self.of_mpi());
        let first = all.next();
        if let Some(first) = first
            && let Some(other) = all.find(|other| other.front() != first.front())
        {
            let (one, other) = (first.name.display(), other.name.display());
            bail!("{program} links two MPI ABIs, {one} and {other}; build all its parts for one");
        }
        let is_unserved = |library: &&Dependency| {
            let name = Path::new(&library.name).file_name().unwrap_or_default().as_bytes();
            let is_mpi = library.path.is_none() || library.is_mpi_library();
            name.starts_with(b"libmpi") && is_mpi && library.front().is_none()
        };
        if let Some(library) = self.libraries.iter().find(is_unserved) {
            bail!("{program} needs {}, which no front stands in for", library.name.display());
        }
        Ok(first.and_then(Dependency::front))
    }
}

pub fn is_of_mpi(symbol: &str) -> bool {
    const STARTS: [&str; 11] = [
        "MPI", "PMPI", "QMPI", "mpi_", "pmpi_", "mpix_", "ompi_", "OMPI_", "__mpi_", "_ZN3MPI",
        "_ZNK3MPI",
    ];
    STARTS.iter().any(|start| symbol.starts_with(start))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn reads_the_loaders_three_kinds_of_line() {
        let read = |line: &str| {
            let Dependency { name, path } = dependency(line.as_bytes()).unwrap();
            (name.into_string().unwrap(), path.map(|path| path.display().to_string()))
        };
        let found = read("\tliba.so => /my (old) libs/liba.so (0x00007f00)");
        assert_eq!(found, ("liba.so".into(), Some("/my (old) libs/liba.so".into())));
        assert_eq!(read("\tliba.so => not found"), ("liba.so".into(), None));
        assert_eq!(read("\t/b/liba.so (0x7f)"), ("/b/liba.so".into(), Some("/b/liba.so".into())));
    }
}
