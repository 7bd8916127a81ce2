//! The installed tree that this command is part of.

use anyhow::{Context, Result, ensure};
use anympi_abi::{Description, MPICH, OPENMPI, STANDARD};
use anympi_backends::Family;
use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;
use std::path::PathBuf;

#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum, serde::Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Front {
    Standard,
    #[value(alias = "intel")]
    Mpich,
    #[value(alias = "ompi", alias = "open-mpi")]
    Openmpi,
}

pub fn prefix() -> Result<PathBuf> {
    let program = std::env::current_exe().context("cannot find this command's own file")?;
    Ok(program.ancestors().nth(2).context("this command is in no bin folder")?.into())
}

impl Front {
    pub const ALL: [Self; 3] = [Self::Standard, Self::Mpich, Self::Openmpi];

    fn facts(self) -> (Family, &'static str, &'static Description) {
        match self {
            Self::Standard => (Family::Standard, "libmpi_abi.so.1", &STANDARD),
            Self::Mpich => (Family::Mpich, "libmpi.so.12", &MPICH),
            Self::Openmpi => (Family::OpenMpi, "libmpi.so.40", &OPENMPI),
        }
    }

    pub fn family(self) -> Family {
        self.facts().0
    }

    pub fn name(self) -> &'static str {
        self.family().name()
    }

    pub fn description(self) -> &'static Description {
        self.facts().2
    }

    pub fn folder(self) -> Result<PathBuf> {
        let folder = prefix()?.join("lib/anympi").join(self.name());
        ensure!(folder.is_dir(), "{} is missing; install anympi again", folder.display());
        let is_listable = !folder.as_os_str().as_bytes().iter().any(|byte| b":;".contains(byte));
        ensure!(is_listable, "LD_LIBRARY_PATH cannot hold {}; move anympi", folder.display());
        Ok(folder)
    }

    pub fn library(self) -> Result<PathBuf> {
        Ok(self.folder()?.join(self.facts().1))
    }

    /// The front that stands in for a library of this name. Every vendor has a plain `libmpi.so`.
    pub fn by_soname(soname: &OsStr) -> Option<Self> {
        let is_bare = !soname.as_bytes().contains(&b'/') && soname != "libmpi.so";
        let has = |front: &Self| front.folder().is_ok_and(|folder| folder.join(soname).exists());
        Self::ALL.into_iter().find(|front| is_bare && has(front))
    }
}
