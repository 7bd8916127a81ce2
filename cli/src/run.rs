//! `anympi run`.

use anyhow::{Result, bail};
use anympi_backends::elf::Elf;
use anympi_backends::launcher::{Launch, Style};
use anympi_backends::search::is_program;
use anympi_backends::settings::{self, Log};
use anympi_linkage::Family;
use anympi_linkage::protocol::{ALWAYS, BACKEND_VARIABLE, DIRECT_VARIABLE, IF_NEEDED};
use std::ffi::{OsStr, OsString};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::Command;

#[derive(clap::Args)]
pub struct Options {
    #[command(flatten)]
    backend: crate::options::Backend,
    #[command(flatten)]
    abi: crate::options::Abi,
    /// Give the program the backend itself, which must be of its family, with no front in between
    #[arg(long)]
    direct: bool,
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
    let library = backend.inspect()?;
    if !options.shielded {
        refuse_static_mpi(&program)?;
    }
    let mut variables = crate::audit::variables(options.abi.abi)?;
    variables.push((BACKEND_VARIABLE, backend.path.clone().into()));
    let mut command;
    if options.direct || options.ranks.is_none() {
        variables.push((DIRECT_VARIABLE, when_direct(&library, options)?.into()));
    }
    if let Some(ranks) = options.ranks {
        // Each rank looks at its launcher, and at the variables of its own host.
        command = crate::launch::command(&backend, ranks, &variables)?;
        command.args(["run", "--shielded"]).args(options.direct.then_some("--direct"));
        command.args(options.abi.abi.iter().flat_map(|abi| ["--abi", Family::name(*abi)]));
        // Launchers take `:`, and some options, for their own wherever they stand.
        command.args(words.iter().map(|&word| OsString::from_iter([OsStr::new("+"), word])));
    } else {
        command = Command::new(&program);
        command.arg0(words[0]).args(&words[1..]).envs(variables);
    }
    Err(crate::signals::become_program(&mut command))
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

pub fn refuse_static_mpi(program: &Path) -> Result<()> {
    if Elf::open(program).is_ok_and(|file| file.has_mpi_inside()) {
        bail!("{} has its MPI linked statically, so that cannot be replaced", program.display());
    }
    Ok(())
}

/// When the auditor is to give the program the backend itself.
fn when_direct(backend: &Elf, options: &Options) -> Result<&'static str> {
    let is_traced = Log::from_environment()?.calls.then_some("ANYMPI_LOG=calls");
    let mut of_fronts = ["ANYMPI_EXTENTS", "ANYMPI_PRELOAD"].into_iter();
    let of_front = of_fronts.find(|name| settings::value(name).is_some()).or(is_traced);
    // Only a front tells whether the backend has joined the job.
    let launch = Launch::detect().filter(|it| options.ranks.is_none() && !it.is_child_of_rank);
    let is_doubtful =
        launch.as_ref().is_some_and(|it| it.style != Style::of_vendor(backend.vendor()));
    if options.direct {
        if let Some(setting) = of_front {
            bail!("{setting} needs a front. Unset it, or leave out --direct");
        }
        let (vendor, has_pmix) = (backend.vendor(), backend.imports().any(|it| it == b"PMIx_Init"));
        if let Some(style) =
            launch.and_then(|it| it.style).filter(|it| !it.starts(vendor, has_pmix))
        {
            let vendor = vendor.title();
            bail!(
                "wrong launcher: the ranks were started by {}, but the backend is {vendor}",
                style.title()
            );
        }
        return Ok(ALWAYS);
    }
    // Where other programs of the job have a front, init may be collective for all.
    let is_mixed = settings::value("OMPI_NUM_APP_CTX").is_some_and(|programs| programs != "1");
    let needs_front = of_front.is_some() || is_doubtful || is_mixed || options.abi.abi.is_some();
    Ok(if needs_front { "" } else { IF_NEEDED })
}
