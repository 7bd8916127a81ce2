//! What a program would be linked to. The dynamic loader is asked, as `ldd` asks it, since only it
//! knows all its rules. None of the program's code runs.

use anyhow::{Context, Result, bail};
use anympi_backends::elf::Elf;
use anympi_linkage::protocol::{COMPANION_MARK, DIRECT_VARIABLE};
use anympi_linkage::{Family, names};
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
    fn file(&self) -> Option<Elf> {
        Elf::open(self.path.as_deref()?).ok()
    }

    /// The ABI of a front.
    fn front(&self) -> Option<Family> {
        self.file().and_then(|file| Family::of_front(|name| file.has_export(name)))
    }

    pub fn is_ours(&self) -> bool {
        self.front().is_some() || self.file().is_some_and(|file| file.has_export(COMPANION_MARK))
    }

    fn is_unserved_mpi(&self) -> bool {
        let is_real = |file: Elf| Family::of_real_mpi(|name| file.has_export(name)).is_some();
        let is_named_so = || names::file_name(self.name.as_bytes()).starts_with(b"libmpi");
        self.file().map_or_else(is_named_so, is_real)
    }
}

impl Dependencies {
    /// With the auditor, as `anympi run` would start it.
    pub fn of(program: &Path) -> Result<Self> {
        let own = Elf::open(&std::env::current_exe()?)?;
        let mut loader = Command::new(own.interpreter().context("no dynamic loader is known")?);
        // $ORIGIN is the folder of the real file when the kernel starts a program.
        loader
            .arg(program.canonicalize()?)
            .envs(crate::audit::variables(None)?)
            .env_remove(DIRECT_VARIABLE);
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
            undefined: undefined
                .filter(|name| names::is_of_mpi(name.as_bytes()))
                .map(String::from)
                .collect(),
        })
    }

    /// The one ABI that the program uses.
    pub fn abi(&self, program: &Path) -> Result<Family> {
        let program = program.display();
        if let Some(library) = self.libraries.iter().find(|it| it.is_unserved_mpi()) {
            bail!("{program} needs {}, which no front stands in for", library.name.display());
        }
        match Vec::from_iter(self.libraries.iter().filter_map(Dependency::front))[..] {
            [] => bail!("{program} links no MPI library"),
            [abi] => Ok(abi),
            [one, other, ..] => {
                let (one, other) = (one.name(), other.name());
                bail!(
                    "{program} links two MPI ABIs, {one} and {other}; build all its parts for one"
                )
            }
        }
    }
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
