//! The `anympi` command.

mod abi;
mod audit;
mod child;
mod dependencies;
mod doctor;
mod env;
mod inspect;
mod launch;
mod list;
mod probe;
mod run;
mod signals;
mod spawned;
mod tree;

use anyhow::Result;
use anympi_backends::search::{self, Choice};
use anympi_backends::settings::{self, Log};
use anympi_linkage::Family;
use clap::builder::{PossibleValue, PossibleValuesParser, TypedValueParser};
use clap::{Args, CommandFactory, Parser, Subcommand};
use std::ffi::OsString;
use std::io::Write;
use std::path::PathBuf;
use std::process::ExitCode;

/// Runs any MPI program on any MPI library, with nothing compiled.
#[derive(Parser)]
#[command(name = "anympi", version, after_help = "Example: anympi run --mpi openmpi -n 4 ./app")]
struct Line {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// Run a program on the chosen MPI, whichever it was built for
    Run(run::Options),
    /// List the MPI libraries on this machine, and show which would be chosen
    List(Report),
    /// Tell what a program needs of MPI, or what an MPI library is
    Inspect {
        /// A program, a shared library or an MPI library
        file: PathBuf,
        #[command(flatten)]
        report: Report,
    },
    /// Run a check on 2 ranks through each front
    Doctor(Report),
    /// Print the variables for a job script or container, to use as: eval "$(anympi env)"
    Env {
        #[command(flatten)]
        abi: Abi,
        #[command(flatten)]
        report: Report,
    },
    /// Print the standard ABI's types, constants and signatures, for binding generators
    Abi {
        /// Print JSON
        #[arg(long)]
        json: bool,
    },
    /// Print a shell's completion script
    Completions {
        #[arg(ignore_case = true)]
        shell: clap_complete::Shell,
    },
    #[command(hide = true)]
    Probe,
    #[command(hide = true)]
    CheckRank {
        #[arg(value_parser = abi_by_name())]
        front: Family,
    },
    #[command(hide = true)]
    Spawned(spawned::Options),
}

#[derive(Args)]
struct Backend {
    /// The MPI to run on: a library file, an installation prefix, or mpich, openmpi, intel or
    /// mvapich [default: $ANYMPI_BACKEND, else that of the launcher, else that of mpiexec on PATH]
    #[arg(long, value_name = "BACKEND")]
    mpi: Option<OsString>,
}

impl Backend {
    fn setting(&self) -> Option<(OsString, &'static str)> {
        let given = self.mpi.clone().filter(|mpi| !mpi.is_empty()).map(|mpi| (mpi, "--mpi"));
        given.or(settings::value("ANYMPI_BACKEND").map(|value| (value, "ANYMPI_BACKEND")))
    }

    fn choose(&self) -> Result<Choice> {
        let (setting, origin) = self.setting().unzip();
        let (origin, log) = (origin.unwrap_or_default(), Log::from_environment()?);
        Ok(search::choose(setting.as_deref(), origin, &tree::prefix()?, log)?)
    }
}

#[derive(Args)]
struct Abi {
    /// What a request for plain libmpi.so means [default: the ABI of the file that it would find]
    #[arg(long, ignore_case = true, value_parser = abi_by_name())]
    abi: Option<Family>,
}

fn abi_by_name() -> impl TypedValueParser<Value = Family> {
    let names = Family::ALL.map(|it| PossibleValue::new(it.name()).aliases(it.other_names()));
    PossibleValuesParser::new(names)
        .try_map(|word| Family::by_name(word.as_bytes()).ok_or("no such ABI"))
}

#[derive(Args)]
struct Report {
    #[command(flatten)]
    backend: Backend,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

/// A reader that has gone, as `head` does, is no error.
fn print(text: impl AsRef<[u8]>) -> Result<()> {
    match std::io::stdout().write_all(text.as_ref()) {
        Err(error) if error.kind() != std::io::ErrorKind::BrokenPipe => Err(error.into()),
        _ => Ok(()),
    }
}

fn show(report: &(impl serde::Serialize + std::fmt::Display), json: bool) -> Result<()> {
    print(if json { serde_json::to_string_pretty(report)? + "\n" } else { report.to_string() })
}

fn main() -> ExitCode {
    let done = match Line::parse().command {
        Command::Run(options) => run::run(&options),
        Command::List(report) => list::list(&report),
        Command::Inspect { file, report } => inspect::inspect(&file, &report),
        Command::Doctor(report) => doctor::doctor(&report),
        Command::Env { abi, report } => env::env(abi.abi, &report),
        Command::Abi { json } => abi::abi(json),
        Command::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Line::command(), "anympi", &mut script);
            print(script)
        }
        Command::Probe => probe::answer(),
        Command::CheckRank { front } => doctor::check_rank(front),
        Command::Spawned(options) => spawned::spawned(&options),
    };
    done.map_or_else(
        |error| {
            settings::say(format_args!("{error:#}"));
            ExitCode::FAILURE
        },
        |()| ExitCode::SUCCESS,
    )
}
