//! Works out the binds for an image, once for each job and host.

use super::engines::{Engine, Start};
use super::fit::Fit;
use super::loader::{self, CACHE};
use super::mounts::{FIRST, HOST, Mount, TREE, below, in_order};
use super::survey::{Survey, file_name};
use crate::program::Program;
use crate::scratch;
use anyhow::{Context, Result};
use anympi_backends::launcher::{Launch, Style};
use anympi_backends::search::Choice;
use anympi_backends::settings::{self, Log};
use std::io::{Seek, Write};
use std::path::{Path, PathBuf};
use std::time::Duration;

pub const SURVEY: &str = "/.anympi/survey.json";
/// An engine may have to fetch the image first.
const LONGEST_START: u64 = 1800;
/// All ranks of a host start within this time. A later job may have the same name.
const LIFETIME: Duration = Duration::from_secs(60);

#[derive(Debug)]
pub struct EngineFailure(String);

impl std::fmt::Display for EngineFailure {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        out.write_str(&self.0)
    }
}

/// What the ranks of a job have in common, where we have not started it.
fn launchers_job() -> Option<String> {
    let launch = Launch::detect().filter(|launch| launch.size > 1 && !launch.is_child_of_rank)?;
    let names = [
        "PMIX_NAMESPACE",
        "FLUX_JOB_ID",
        "PALS_APID",
        "SLURM_JOB_ID",
        "SLURM_STEP_ID",
        "SLURM_SRUN_COMM_PORT",
    ];
    let values = names.map(settings::value);
    let is_nameless = launch.style == Some(Style::Hydra) || values.iter().all(Option::is_none);
    Some(format!("{values:?} {:?}", is_nameless.then(std::os::unix::process::parent_id)))
}

/// The first rank of a host does the work, and the others wait for it. `start` has the mounts that do not
/// depend on the backend.
pub fn for_job(
    job: Option<&str>,
    engine: Engine,
    start: &Start,
    backend: &Choice,
    program: &Program,
) -> Result<Fit> {
    let Some(job) = job.map(String::from).or_else(launchers_job) else {
        return work_out(engine, start, backend, program);
    };
    let host = rustix::system::uname().nodename().to_owned();
    let path = scratch::path(
        "binds",
        (host, engine, start.image, &backend.path, &program.words[0], &program.folder),
    )?;
    let mut file =
        std::fs::File::options().read(true).write(true).create(true).truncate(false).open(&path)?;
    // Without a lock, as on some parallel file systems, it only takes longer.
    let _ = file.lock();
    let is_recent = file.metadata()?.modified()?.elapsed().is_ok_and(|age| age < LIFETIME);
    if let Ok((name, fit)) = serde_json::from_slice::<(String, Fit)>(&std::fs::read(path)?)
        && name == job
        && is_recent
    {
        return Ok(fit);
    }
    let fit = work_out(engine, start, backend, program)?;
    file.set_len(0).and_then(|()| file.rewind())?;
    file.write_all(&serde_json::to_vec(&(job, &fit))?)?;
    Ok(fit)
}

/// Only the engine can show what an image holds. There, the host's loader runs us on the host's libraries.
fn work_out(engine: Engine, start: &Start, backend: &Choice, program: &Program) -> Result<Fit> {
    let (began, survey) = (std::time::Instant::now(), Survey::of(backend)?);
    let hosts = |name: &str| survey.libraries.get(name).map(|library| below(HOST, &library.path));
    let own = loader::Links::of(&std::env::current_exe()?).needed;
    let folders = own.iter().filter_map(|name| Some(hosts(name)?.parent()?.to_owned()));
    let mut words = vec![
        hosts(&file_name(&survey.interpreter)).context("found no dynamic loader")?.into(),
        "--library-path".into(),
        std::env::join_paths(folders)?,
        Path::new(TREE).join("bin/anympi").into(),
    ];
    words.extend(
        ["image", "fit"].map(Into::into).into_iter().chain(Program::written(&[(program, None)])),
    );
    let question =
        Mount::read_only(scratch::file("survey", &serde_json::to_vec(&survey)?)?, SURVEY);
    let mounts = in_order([start.mounts.clone(), survey.mounts(), vec![question]].concat());
    let mut command = engine.command(&Start {
        mounts,
        words,
        folder: start.folder.clone(),
        image: start.image,
    })?;
    let answer = crate::child::output_within(LONGEST_START, &mut command).and_then(|output| {
        // An image's start scripts may print too.
        let line = output.lines().next_back().unwrap_or_default();
        serde_json::from_str::<Result<Fit, String>>(line).context("it has not started anympi")
    });
    let failure =
        EngineFailure(format!("cannot run {} with {}", start.image.display(), engine.name()));
    let mut fit = answer.context(failure)?.map_err(anyhow::Error::msg)?;

    let cache = loader::write_cache(std::mem::take(&mut fit.cache));
    fit.files.push(Mount::read_only(scratch::file("libraries", &cache)?, CACHE));
    if !fit.first.is_empty() {
        fit.files.push(Mount::read_only(links(&fit)?, FIRST));
    }
    let log = Log::from_environment()?;
    fit.reasons.iter().for_each(|reason| log.load(format_args!("{reason}")));
    log.load(format_args!(
        "found the binds for {} in {} ms",
        start.image.display(),
        began.elapsed().as_millis()
    ));
    Ok(fit)
}

fn links(fit: &Fit) -> Result<PathBuf> {
    let folder = scratch::path("first", &fit.first)?;
    std::fs::create_dir_all(&folder)?;
    for (name, path) in &fit.first {
        match std::os::unix::fs::symlink(path, folder.join(name)) {
            Err(error) if error.kind() != std::io::ErrorKind::AlreadyExists => {
                return Err(error.into());
            }
            _ => {}
        }
    }
    Ok(folder)
}
