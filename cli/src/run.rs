//! `anympi run`.

use crate::dependencies::Dependencies;
use crate::route::Route;
use crate::tree::Front;
use anyhow::{Context, Result, bail};
use anympi_backends::Problem;
use anympi_backends::elf::Elf;
use anympi_backends::launcher::{Launch, Style};
use anympi_backends::search::{Choice, is_program};
use anympi_backends::settings::{self, Log};
use std::ffi::{OsStr, OsString};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::Command;

#[derive(clap::Args)]
pub struct Options {
    #[command(flatten)]
    backend: crate::Backend,
    /// The ABI that a script or interpreter uses [default: that of the program's libraries]
    #[arg(long, ignore_case = true)]
    abi: Option<Front>,
    /// Start N ranks with the backend's own launcher. Without this, the command becomes the
    /// program, and so can stand under any launcher
    #[arg(short = 'n', long = "np", value_name = "N", value_parser = clap::value_parser!(u32).range(1..))]
    ranks: Option<u32>,
    /// Each word of the program's command line has a character in front
    #[arg(long, hide = true)]
    shielded: bool,
    /// The program and its arguments
    #[arg(required = true, trailing_var_arg = true, value_name = "PROGRAM")]
    words: Vec<OsString>,
}

pub fn run(options: &Options) -> Result<()> {
    let skipped = usize::from(options.shielded);
    let words = options.words.iter().map(|word| word.as_bytes().get(skipped..).unwrap_or_default());
    let words: Vec<_> = words.map(OsStr::from_bytes).collect();
    let (program, backend) = (locate(words[0])?, options.backend.choose()?);
    let mut variables = route(&program, &backend, options)?.variables()?;
    variables.push(("ANYMPI_BACKEND", backend.path.clone().into()));
    let mut command;
    if let Some(ranks) = options.ranks {
        // Each rank looks again, since links and libraries may differ from host to host.
        command = crate::launch::command(&backend, ranks, &variables)?;
        command.args(["run", "--shielded"]);
        command.args(options.abi.iter().flat_map(|front| ["--abi", front.name()]));
        // Launchers take `:`, and some options, for their own wherever they stand.
        command.args(words.iter().map(|&word| OsString::from_iter([OsStr::new("+"), word])));
    } else {
        command = Command::new(&program);
        command.arg0(words[0]).args(&words[1..]).envs(variables);
    }
    let error = command.exec();
    Err(error).with_context(|| format!("cannot start {}", command.get_program().display()))
}

/// Finds a program as a shell does, and then in the current folder as launchers do.
pub fn locate(name: &OsStr) -> Result<PathBuf> {
    let folders =
        if name.as_bytes().contains(&b'/') { Vec::new() } else { settings::paths("PATH") };
    let found = folders.iter().map(|folder| folder.join(name)).find(|path| is_program(path));
    let found = found.unwrap_or(Path::new(".").join(name));
    if !found.is_file() {
        bail!("found no program {}", name.display());
    }
    Ok(found)
}

/// What the program links with all fronts on the loader's path. A script gives `None`.
pub fn examine(program: &Path) -> Result<Option<Dependencies>> {
    let file = match Elf::open(program) {
        Err(Problem::NotElf) => return Ok(None),
        other => other.with_context(|| format!("cannot use {}", program.display()))?,
    };
    if file.needed().is_empty() {
        bail!("{} is linked statically, so its MPI cannot be replaced", program.display());
    }
    Dependencies::of(program, &Route::to_fronts(&Front::ALL)?).map(Some)
}

fn route(program: &Path, backend: &Choice, options: &Options) -> Result<Route> {
    let (name, log) = (program.display(), Log::from_environment()?);
    let library = backend.inspect()?;
    let found = examine(program)?;
    let linked = found.as_ref().map(|found| found.front(program)).transpose()?.flatten();
    let (front, found) = match (linked.zip(found), options.abi) {
        (None, Some(said)) => return Route::to_fronts(&[said]),
        (None, None) => bail!(
            "{name} links no MPI library. If it is a script or an interpreter, say which ABI it \
             uses: --abi standard, --abi mpich or --abi openmpi"
        ),
        (Some((front, _)), Some(said)) if front != said => {
            bail!("{name} is built for the {} ABI, but --abi says {}", front.name(), said.name())
        }
        (Some(both), _) => both,
    };
    let is_kin = library.family() == Some(front.family());
    if is_kin && options.abi.is_none() && !needs_hub(&library, &found, log, options) {
        match Route::direct(program, &backend.path) {
            Ok(Some(route)) => {
                log.load(format_args!("{name} runs directly on {}", backend.path.display()));
                return Ok(route);
            }
            Ok(None) => log.load(format_args!("the backend lacks some of what {name} imports")),
            Err(error) => log.load(format_args!("{name} cannot run directly: {error:#}")),
        }
    }
    let route = Route::translating(front, &found)?;
    let found = if route.preloads.is_empty() { found } else { Dependencies::of(program, &route)? };
    // The program may never make these calls. If it does, the dynamic loader stops it.
    if !found.undefined.is_empty() && !options.shielded {
        let names = Vec::from_iter(found.undefined).join(", ");
        settings::say(format_args!(
            "{name} will stop if it uses what anympi does not translate: {names}"
        ));
    }
    Ok(route)
}

/// Whether something is asked for that only a front does.
fn needs_hub(backend: &Elf, found: &Dependencies, log: Log, options: &Options) -> bool {
    let is_set = |variable| settings::value(variable).is_some();
    let launch = Launch::detect().filter(|it| options.ranks.is_none() && !it.is_child_of_rank);
    // A front tells whether the backend has joined the job.
    let is_doubtful =
        launch.as_ref().is_some_and(|it| it.style != Style::of_vendor(backend.vendor()));
    // Where other programs of the job are translated, all ranks must make the hidden communicator.
    let is_mixed = settings::value("OMPI_NUM_APP_CTX").is_some_and(|programs| programs != "1");
    // Hydra does not tell, but only the libraries before MPI 4 get that communicator.
    let may_be_mixed = launch.is_some_and(|it| it.style == Some(Style::Hydra) && !options.shielded)
        && !["MPI_Session_init", "MPI_Psend_init"].iter().all(|name| backend.has_export(name))
        && found.undefined.is_empty();
    let is_asked = log.calls || is_set("ANYMPI_EXTENTS") || is_set("ANYMPI_PRELOAD");
    is_asked || is_doubtful || is_mixed || may_be_mixed
}
