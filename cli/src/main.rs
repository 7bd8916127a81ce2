//! The `anympi` command.

mod abi;
mod aliases;
mod audit;
mod child;
mod dependencies;
mod doctor;
mod env;
mod image;
mod inspect;
mod launch;
mod list;
mod man;
mod modulefile;
mod options;
mod output;
mod prefix;
mod probe;
mod program;
mod rank;
mod run;
mod scheduler;
mod scratch;
mod signals;
mod spawned;
mod tree;

use anympi_backends::settings;
use anympi_linkage::Family;
use clap::{CommandFactory, Parser, Subcommand};
use options::{Abi, Report, abi_by_name};
use output::print;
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
    /// Run a check on 2 ranks through each front, and check the scheduler and GPU support
    Doctor(Report),
    /// Print the variables for a job script or container, to use as: eval "$(anympi env)"
    Env {
        #[command(flatten)]
        abi: Abi,
        /// Print a modulefile, for Lmod or Environment Modules
        #[arg(long, conflicts_with = "json")]
        module: bool,
        #[command(flatten)]
        report: Report,
    },
    /// Print a folder that is laid out as an MPI is, for build systems: bin/mpicc, include, lib
    Prefix,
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
    Mpiexec(run::Options),
    #[command(hide = true)]
    Rank(rank::Options),
    #[command(hide = true, subcommand)]
    Image(image::Step),
    #[command(hide = true)]
    Probe,
    #[command(hide = true)]
    ManPages { folder: PathBuf },
    #[command(hide = true)]
    CheckRank {
        #[arg(value_parser = abi_by_name())]
        front: Family,
    },
    #[command(hide = true)]
    Spawned(spawned::Options),
}

fn main() -> ExitCode {
    let done = match Line::parse().command {
        Command::Run(_) => run::run(std::env::args_os().skip(2).collect(), false),
        Command::Mpiexec(_) => run::run(std::env::args_os().skip(2).collect(), true),
        Command::Rank(options) => rank::rank(&options),
        Command::Image(step) => step.run(),
        Command::Prefix => prefix::prefix(),
        Command::List(report) => list::list(&report),
        Command::Inspect { file, report } => inspect::inspect(&file, &report),
        Command::Doctor(report) => doctor::doctor(&report),
        Command::Env { abi, module, report } => env::env(abi.abi, module, &report),
        Command::Abi { json } => abi::abi(json),
        Command::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Line::command(), "anympi", &mut script);
            print(script)
        }
        Command::ManPages { folder } => man::write_pages(Line::command(), &folder),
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
