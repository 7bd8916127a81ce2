//! Becomes a program, with anympi under it. A launcher runs this on each rank, as `anympi rank`.

use crate::program::{Program, refuse_static_mpi};
use crate::{aliases, image};
use anyhow::{Context, Result, bail};
use anympi_backends::elf::Elf;
use anympi_backends::joining::ALLOW_SINGLETONS;
use anympi_backends::launcher::{Launch, Style};
use anympi_backends::settings::{self, Log};
use anympi_linkage::protocol::{ALWAYS, BACKEND_VARIABLE, DIRECT_VARIABLE, IF_NEEDED};
use std::ffi::OsString;
use std::os::unix::process::CommandExt;
use std::process::{Command, Stdio};

// What a program is to run on. clap would show a doc comment as the command's own.
#[derive(clap::Args)]
pub struct Setup {
    #[command(flatten)]
    pub backend: crate::options::Backend,
    #[command(flatten)]
    pub abi: crate::options::Abi,
    /// Give the program the backend itself, which must be of its family, with no front in between
    #[arg(long)]
    pub direct: bool,
    #[command(flatten)]
    pub container: image::Options,
    /// Print the real command, and start no rank
    #[arg(long)]
    pub dry_run: bool,
}

#[derive(clap::Args)]
#[group(skip)]
pub struct Options {
    #[command(flatten)]
    setup: Setup,
    /// What tells this job from the last, for the sake of the image's binds
    #[arg(long)]
    job: Option<String>,
    /// This process is in the image already
    #[arg(long)]
    inside: bool,
    /// The job has other programs too
    #[arg(long)]
    mixed: bool,
    /// As `Program::written` gives them
    #[arg(required = true, trailing_var_arg = true)]
    words: Vec<OsString>,
}

impl Setup {
    /// The words of `anympi rank` that do the same, but for the backend and the image.
    pub fn words(&self, is_mixed: bool) -> Vec<OsString> {
        let abi = self.abi.abi.map(|abi| format!("--abi={}", abi.name()));
        let flags =
            [Some("rank"), self.direct.then_some("--direct"), is_mixed.then_some("--mixed")];
        flags.into_iter().flatten().map(OsString::from).chain(abi.map(OsString::from)).collect()
    }

    /// Without an image, this changes this process's folder and variables, for the command to inherit.
    pub fn command(&self, program: &Program, job: Option<&str>, is_mixed: bool) -> Result<Command> {
        let mut command = if let Some(container) = self.container.resolve(self.dry_run)? {
            let words = [self.words(is_mixed), vec!["--inside".into()]].concat();
            container.command(&self.backend.choose()?, program, job, &words)?
        } else {
            // The backend's path may be relative.
            let backend = self.backend.choose()?;
            crate::program::set_variable("PATH", crate::prefix::path_with_launchers()?);
            let file = program.enter()?;
            refuse_static_mpi(&file)?;
            let direct = self.when_direct(&backend.inspect()?, is_mixed)?;
            let mut command = Command::new(file);
            command.arg0(&program.words[0]).args(&program.words[1..]);
            command.env("PATH", crate::prefix::path_with_launchers()?);
            command.envs(crate::audit::variables(self.abi.abi)?);
            command.env(BACKEND_VARIABLE, &backend.path).env(DIRECT_VARIABLE, direct);
            command
        };
        if program.has_no_input {
            command.stdin(Stdio::null());
        }
        Ok(command)
    }

    pub fn refuse_settings_for_fronts(&self) -> Result<()> {
        if let Some(setting) = setting_for_fronts()?.filter(|_| self.direct) {
            bail!("{setting} needs a front. Unset it, or leave out --direct");
        }
        Ok(())
    }

    /// When the auditor is to give the program the backend itself.
    fn when_direct(&self, backend: &Elf, is_mixed: bool) -> Result<&'static str> {
        self.refuse_settings_for_fronts()?;
        // Only a front tells whether the backend has joined the job.
        let launch = Launch::detect().filter(|it| !it.is_child_of_rank);
        let is_doubtful =
            launch.as_ref().is_some_and(|it| it.style != Style::of_vendor(backend.vendor()));
        if self.direct {
            let may_be_alone = settings::is_on(ALLOW_SINGLETONS)?;
            let (vendor, has_pmix) =
                (backend.vendor(), backend.imports().any(|it| it == b"PMIx_Init"));
            if let Some(style) = launch
                .and_then(|it| it.style)
                .filter(|it| !it.starts(vendor, has_pmix) && !may_be_alone)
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
        let is_mixed = is_mixed || settings::value("OMPI_NUM_APP_CTX").is_some_and(|it| it != "1");
        let needs_front =
            setting_for_fronts()?.is_some() || is_doubtful || is_mixed || self.abi.abi.is_some();
        Ok(if needs_front { "" } else { IF_NEEDED })
    }
}

fn setting_for_fronts() -> Result<Option<&'static str>> {
    let is_traced = Log::from_environment()?.calls.then_some("ANYMPI_LOG=calls");
    let mut of_fronts = ["ANYMPI_EXTENTS", "ANYMPI_PRELOAD"].into_iter();
    Ok(of_fronts.find(|name| settings::value(name).is_some()).or(is_traced))
}

pub fn rank(options: &Options) -> Result<()> {
    let mut first_beyond = 0;
    let mut programs = Program::read(&options.words)?.into_iter();
    let own = programs.find(|(_, ranks)| {
        first_beyond += ranks.unwrap_or(0);
        ranks.is_none() || aliases::rank().is_some_and(|rank| rank < first_beyond)
    });
    let (mut program, _) =
        own.context("the launcher does not tell the rank, which picks the program")?;
    if options.inside {
        image::enter(&mut program)?;
    } else {
        aliases::add();
    }
    let mut command = options.setup.command(&program, options.job.as_deref(), options.mixed)?;
    Err(crate::signals::become_program(&mut command))
}
