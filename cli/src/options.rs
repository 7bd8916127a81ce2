//! The options that several commands share.

use crate::tree;
use anyhow::Result;
use anympi_backends::search::{self, Choice};
use anympi_backends::settings::{self, Log};
use anympi_linkage::Family;
use clap::Args;
use clap::builder::{PossibleValue, PossibleValuesParser, TypedValueParser};
use std::ffi::OsString;

#[derive(Args)]
pub struct Backend {
    /// The MPI to run on: a library file, an installation prefix, or mpich, openmpi, intel, mvapich
    /// or cray [default: $ANYMPI_BACKEND, else that of the launcher, else that of mpiexec on PATH]
    #[arg(long, value_name = "BACKEND")]
    mpi: Option<OsString>,
}

impl Backend {
    pub fn setting(&self) -> Option<(OsString, &'static str)> {
        let given = self.mpi.clone().filter(|mpi| !mpi.is_empty()).map(|mpi| (mpi, "--mpi"));
        given.or(settings::value("ANYMPI_BACKEND").map(|value| (value, "ANYMPI_BACKEND")))
    }

    pub fn choose(&self) -> Result<Choice> {
        let (setting, origin) = self.setting().unzip();
        let (origin, log) = (origin.unwrap_or_default(), Log::from_environment()?);
        Ok(search::choose(setting.as_deref(), origin, &tree::prefix()?, log)?)
    }
}

#[derive(Args)]
pub struct Abi {
    /// What a request for plain libmpi.so means [default: the ABI of the file that it would find]
    #[arg(long, ignore_case = true, value_parser = abi_by_name())]
    pub abi: Option<Family>,
}

pub fn abi_by_name() -> impl TypedValueParser<Value = Family> {
    let names = Family::ALL.map(|it| PossibleValue::new(it.name()).aliases(it.other_names()));
    PossibleValuesParser::new(names)
        .try_map(|word| Family::by_name(word.as_bytes()).ok_or("no such ABI"))
}

#[derive(Args)]
pub struct Report {
    #[command(flatten)]
    pub backend: Backend,
    /// Print JSON
    #[arg(long)]
    pub json: bool,
}
