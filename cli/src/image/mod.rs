//! `--image`: runs a program of a container image on the host's MPI.

mod engines;
mod fit;
mod inside;
mod loader;
mod mounts;
mod parts;
mod plan;
mod survey;
mod view;

pub use inside::enter;

use crate::program::Program;
use anyhow::{Context, Result, ensure};
use anympi_backends::search::Choice;
use anympi_backends::settings;
use anympi_linkage::protocol::BACKEND_VARIABLE;
use engines::{Engine, Start};
use fit::Fit;
use mounts::{Mount, TREE};
use std::ffi::{OsStr, OsString};
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::process::Command;
use survey::Survey;

#[derive(clap::Args)]
#[group(skip)]
pub struct Options {
    /// Run the program in this image: a folder, a SIF file, or a name that the engine knows
    #[arg(long)]
    image: Option<OsString>,
    /// What runs the image [default: the first that is installed and can]
    #[arg(long, requires = "image", ignore_case = true)]
    engine: Option<Engine>,
    /// Let the image see a folder of the host's, besides the current one and /tmp
    #[arg(long, requires = "image", value_name = "FOLDER[:TARGET[:ro]]")]
    bind: Vec<OsString>,
}

pub struct Container {
    image: OsString,
    engine: Engine,
    binds: Vec<Mount>,
    /// Its command is only to be shown, so the engine need not work here.
    is_dry: bool,
}

fn read_bind(text: &OsStr) -> Result<Mount> {
    let parts = Vec::from_iter(text.as_bytes().split(|&byte| byte == b':').map(OsStr::from_bytes));
    let source = std::path::absolute(parts[0])?;
    let target = parts.get(1).filter(|it| !it.is_empty()).map_or(source.clone(), PathBuf::from);
    let mode = parts.get(2..).unwrap_or_default();
    ensure!(source.exists(), "{} does not exist", source.display());
    ensure!(target.is_absolute() && target.parent().is_some(), "the target must be a path below /");
    ensure!(mode.is_empty() || mode == ["ro"] || mode == ["rw"], "write FOLDER[:TARGET[:ro]]");
    Ok(Mount { source, target, is_writable: mode != ["ro"] })
}

impl Options {
    pub fn resolve(&self, is_dry: bool) -> Result<Option<Container>> {
        let Some(given) = &self.image else { return Ok(None) };
        let (path, shown) = (Path::new(given), given.display());
        let is_path = path.is_absolute()
            || path.starts_with(".")
            || path.starts_with("..")
            || path.extension() == Some("sif".as_ref());
        ensure!(
            path.exists() || !(is_path || given.is_empty() || given.as_bytes()[0] == b'-'),
            "found no image {shown}"
        );
        let image = path.canonicalize().map_or(given.clone(), OsString::from);
        let able = Engine::for_image(&image);
        let names = Vec::from_iter(able.iter().map(|engine| engine.name())).join(", ");
        let engine = self.engine.or_else(|| able.iter().copied().find(|it| it.program().is_some()));
        let engine = engine
            .with_context(|| format!("found no engine on PATH that can run {shown}: {names}"))?;
        ensure!(
            able.contains(&engine),
            "{} cannot run {shown}, which is {}. These can: {names}",
            engine.name(),
            if path.is_dir() { "a folder" } else { "not a folder" }
        );
        ensure!(
            is_dry || engine.program().is_some(),
            "the engine {} is not on PATH",
            engine.name()
        );
        let binds = self
            .bind
            .iter()
            .map(|it| read_bind(it).with_context(|| format!("--bind {}", it.display())));
        Ok(Some(Container { image, engine, binds: binds.collect::<Result<_>>()?, is_dry }))
    }
}

impl Container {
    /// The options that give it again, in any folder.
    pub fn words(&self) -> Vec<OsString> {
        let word = |parts: &[&OsStr]| OsString::from_iter(parts.iter().copied());
        let binds = self.binds.iter().map(|Mount { source, target, is_writable }| {
            let mode = if *is_writable { ":rw" } else { ":ro" };
            word(&[
                "--bind=".as_ref(),
                source.as_ref(),
                ":".as_ref(),
                target.as_ref(),
                mode.as_ref(),
            ])
        });
        let engine = format!("--engine={}", self.engine.name()).into();
        [word(&["--image=".as_ref(), &self.image]), engine].into_iter().chain(binds).collect()
    }

    pub fn keeps_descriptors(&self) -> bool {
        self.engine != Engine::Docker
    }

    /// With our own tree, and with the folders that a rank shares with the host.
    fn start(&self, program: &Program) -> Result<Start<'_>> {
        let current = std::env::current_dir().context("the current folder is gone")?;
        // The host's would hide the image's.
        let is_systems = |path: &Path| {
            let wholly = ["/etc", "/usr/bin", "/usr/sbin", "/usr/lib", "/usr/lib64", "/usr/share"];
            ["/", "/opt", "/var", "/usr", "/usr/local"].map(Path::new).contains(&path)
                || wholly.iter().any(|folder| path.starts_with(folder))
        };
        let asked = program.folder.as_ref().and_then(|folder| folder.canonicalize().ok());
        let working =
            [Some(current.clone()), asked].into_iter().flatten().filter(|it| !is_systems(it));
        let named =
            parts::SHARED_VARIABLES.into_iter().filter_map(settings::value).map(PathBuf::from);
        let shared = working
            .chain(named.filter(|it| it.is_absolute()))
            .chain(parts::SHARED.map(PathBuf::from));
        let ours =
            [("bin/anympi", std::env::current_exe()?), ("lib/anympi", crate::tree::libraries()?)];
        let ours = ours.map(|(name, path)| Mount::read_only(path, Path::new(TREE).join(name)));
        let mounts =
            self.binds.iter().cloned().chain(shared.map(Mount::shared)).chain(ours).collect();
        let folder = if is_systems(&current) { "/".into() } else { current };
        Ok(Start { image: &self.image, mounts, folder, words: Vec::new() })
    }

    /// In the container, our command runs with `words` and the program.
    pub fn command(
        &self,
        backend: &Choice,
        program: &Program,
        job: Option<&str>,
        words: &[OsString],
    ) -> Result<Command> {
        let mut start = self.start(program)?;
        let fit = match plan::for_job(job, self.engine, &start, backend, program) {
            Err(error) if self.is_dry && error.is::<plan::EngineFailure>() => {
                settings::say(format_args!(
                    "{error:#}; the binds that depend on the image are left out"
                ));
                Fit { folders: Survey::of(backend)?.mounts(), ..Fit::default() }
            }
            found => found?,
        };
        let real = |path: &PathBuf| {
            path.canonicalize().ok().filter(|_| path.as_os_str().as_bytes().contains(&b'/'))
        };
        let mut variables =
            Vec::from_iter(fit.variables.iter().map(|(name, value)| (&**name, value.into())));
        variables
            .push((BACKEND_VARIABLE, fit.inner(&backend.path.canonicalize()?).into_os_string()));
        for name in parts::LIBRARY_VARIABLES.into_iter().chain(parts::ROOT_VARIABLES) {
            let paths = settings::paths(name)
                .into_iter()
                .map(|it| real(&it).map_or(it, |real| fit.inner(&real)));
            variables.push((name, std::env::join_paths(paths)?));
        }
        let kept = parts::PREFIX_VARIABLES.into_iter().chain(["TMPDIR"]);
        variables.extend(kept.filter_map(|name| Some((name, settings::value(name)?))));
        let mut program = program.clone();
        let given = std::mem::take(&mut program.variables);
        let ours = variables.into_iter().filter(|(_, value)| !value.is_empty());
        program.variables = ours.map(|(name, value)| (name.into(), value)).chain(given).collect();
        program.folder = program.folder.map(|folder| folder.canonicalize().unwrap_or(folder));

        start.mounts = mounts::in_order([start.mounts, fit.folders, fit.files].concat());
        let command = Path::new(TREE).join("bin/anympi").into();
        start.words = [&[command], words, &Program::written(&[(&program, None)])].concat();
        self.engine.command(&start)
    }
}

/// What this command runs for the sake of `--image`.
#[derive(clap::Subcommand)]
pub enum Step {
    /// In the image: prints what it needs of the host
    Fit {
        #[arg(required = true, trailing_var_arg = true)]
        program: Vec<OsString>,
    },
    /// Shows the image with these mounts, in JSON, in a folder, and becomes the engine
    View {
        folder: PathBuf,
        image: PathBuf,
        mounts: String,
        #[arg(required = true, trailing_var_arg = true)]
        engine: Vec<OsString>,
    },
}

impl Step {
    pub fn run(&self) -> Result<()> {
        match self {
            Self::Fit { program } => {
                let answer = fit_here(program).map_err(|error| format!("{error:#}"));
                crate::output::print(format!("\n{}\n", serde_json::to_string(&answer)?))
            }
            Self::View { folder, image, mounts, engine } => {
                view::make(
                    folder,
                    &mounts::steps(image, &serde_json::from_str::<Vec<_>>(mounts)?)?,
                )?;
                Err(crate::signals::become_program(Command::new(&engine[0]).args(&engine[1..])))
            }
        }
    }
}

fn fit_here(program: &[OsString]) -> Result<Fit> {
    let (mut program, _) = Program::read(program)?.pop().context("no program is given")?;
    enter(&mut program)?;
    let file = program.enter().context("in the image")?;
    crate::program::refuse_static_mpi(&file)?;
    fit::fit(&serde_json::from_slice(&std::fs::read(plan::SURVEY)?)?, &file)
}
