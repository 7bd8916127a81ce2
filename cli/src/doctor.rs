//! `anympi doctor`.

use crate::scheduler::Scheduler;
use anyhow::{Result, bail, ensure};
use anympi_abi::{ConstantKind, MPI_ANY_SOURCE, MPI_COMM_WORLD, MPI_INT, MPI_SUM, Source};
use anympi_backends::Vendor;
use anympi_backends::search::Choice;
use anympi_linkage::Family;
use anympi_linkage::protocol::BACKEND_VARIABLE;
use serde::Serialize;
use std::ffi::{c_int, c_void};
use std::path::Path;
use std::process::Command;

const RANKS: u32 = 2;
/// The kinds of GPU that the backend supports follow on that line.
const PASSED: &str = "this rank has passed";
/// Each as its query has it, with the device that its driver makes. Intel's is that of any graphics card.
const GPUS: [(&str, Option<&str>); 3] =
    [("cuda", Some("/dev/nvidiactl")), ("rocm", Some("/dev/kfd")), ("ze", None)];

#[derive(Serialize)]
struct Check {
    front: &'static str,
    ok: bool,
    problem: Option<String>,
}

#[derive(Serialize)]
struct Finding {
    ok: bool,
    text: String,
}

#[derive(Serialize)]
struct Diagnosis {
    backend: crate::list::Entry,
    reason: String,
    checks: Vec<Check>,
    scheduler: Finding,
    gpu: Finding,
}

impl From<Result<String>> for Finding {
    fn from(found: Result<String>) -> Self {
        Self { ok: found.is_ok(), text: found.unwrap_or_else(|error| format!("{error:#}")) }
    }
}

impl std::fmt::Display for Diagnosis {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        writeln!(out, "{}    chosen because {}", self.backend, self.reason)?;
        self.checks.iter().try_for_each(|Check { front, problem, .. }| match problem {
            None => writeln!(out, "{front} front: ok on {RANKS} ranks"),
            Some(problem) => writeln!(out, "{front} front: FAILED: {problem}"),
        })?;
        [("scheduler", &self.scheduler), ("GPU", &self.gpu)].iter().try_for_each(|(what, found)| {
            writeln!(out, "{what}: {}{}", if found.ok { "" } else { "FAILED: " }, found.text)
        })
    }
}

/// As `anympi run` has them, so that a site's preloaded tools take part.
fn variables(backend: &Choice) -> Result<crate::audit::Variables> {
    let mut variables = crate::audit::variables(None)?;
    variables.push((BACKEND_VARIABLE, backend.path.clone().into()));
    Ok(variables)
}

/// `job` starts this command on each rank. Gives the kinds of GPU that the backend supports there.
fn check(front: Family, job: &mut Command) -> Result<Vec<&'static str>> {
    let output = crate::child::output_within(60, job.args(["check-rank", front.name()]))?;
    let passed = output.matches(PASSED).count();
    ensure!(passed == RANKS as usize, "the launcher succeeded, but only {passed} ranks did");
    let said = output.split(PASSED).nth(1).and_then(|rest| rest.lines().next()).unwrap_or_default();
    Ok(GPUS.iter().map(|gpu| gpu.0).filter(|kind| said.contains(kind)).collect())
}

fn check_scheduler(backend: &Choice) -> Result<String> {
    let Some(scheduler) = Scheduler::find(&backend.inspect()?)? else {
        return Ok("found neither Slurm nor Flux".into());
    };
    let Scheduler { title, launcher, is_in_job } = scheduler;
    let shown = launcher.join(" ");
    if !is_in_job {
        return Ok(format!(
            "{title}; start jobs with {shown}. To try that, run doctor inside a job"
        ));
    }
    let mut job = Command::new(&launcher[0]);
    job.args(&launcher[1..]).args(["-n", &RANKS.to_string()]).arg(std::env::current_exe()?);
    // The job may have one processor, which the shell of an interactive step may hold.
    job.envs([("SLURM_OVERLAP", "1"), ("SLURM_OVERCOMMIT", "1")]);
    job.args(["run", "--mpi"]).arg(&backend.path).arg(std::env::current_exe()?);
    check(Family::Standard, &mut job)
        .map_err(|error| error.context(format!("{title}, with {shown}")))?;
    Ok(format!("{title}; ok on {RANKS} ranks with {shown}"))
}

/// Most backends answer only after init, so `supported` is what a rank has found.
fn check_gpus(vendor: Vendor, supported: Option<&[&str]>) -> Result<String> {
    let Some(supported) = supported else { return Ok("not known, since no rank has run".into()) };
    if !supported.is_empty() {
        return Ok(format!("the backend supports {}", supported.join(", ")));
    }
    let switch = vendor.gpu_switch();
    if let Some(switch) = switch.filter(|_| vendor.is_asked_for_gpus()) {
        bail!("{switch} asks for GPU support, but the backend has none");
    }
    let present = GPUS.iter().find(|gpu| gpu.1.is_some_and(|device| Path::new(device).exists()));
    let card = present.map(|gpu| format!(", although this machine has a device for {}", gpu.0));
    let advice =
        switch.map(|switch| format!(". Where it is built for one, {switch}=1 turns that on"));
    Ok(format!(
        "the backend supports none{}{}",
        card.unwrap_or_default(),
        advice.unwrap_or_default()
    ))
}

pub fn doctor(report: &crate::options::Report) -> Result<()> {
    let choice = report.backend.choose()?;
    let outcomes = Family::ALL.map(|front| {
        let job = variables(&choice).and_then(|all| crate::launch::command(&choice, RANKS, &all));
        (front.name(), job.and_then(|mut job| check(front, &mut job)))
    });
    let supported = outcomes.iter().find_map(|(_, outcome)| outcome.as_deref().ok());
    let vendor = choice.inspect().map_or(Vendor::Other, |file| file.vendor());
    let (scheduler, gpu) = (check_scheduler(&choice), check_gpus(vendor, supported));
    let checks = outcomes.map(|(front, outcome)| {
        let problem = outcome.err().map(|error| format!("{error:#}"));
        Check { front, ok: problem.is_none(), problem }
    });
    let results = checks.iter().map(|check| check.ok).chain([scheduler.is_ok(), gpu.is_ok()]);
    let failures = results.filter(|ok| !ok).count();
    let diagnosis = Diagnosis {
        backend: crate::list::Entry::of(&choice.path, true),
        reason: choice.reason,
        checks: checks.into(),
        scheduler: scheduler.into(),
        gpu: gpu.into(),
    };
    crate::output::show(&diagnosis, report.json)?;
    ensure!(failures == 0, "{failures} of the checks failed");
    Ok(())
}

/// One rank of the check. It uses the front as a program of that ABI would, with every handle in a
/// whole register.
pub fn check_rank(front: Family) -> Result<()> {
    let abi = match front {
        Family::Standard => &anympi_abi::STANDARD,
        Family::Mpich => &anympi_abi::MPICH,
        Family::Openmpi => &anympi_abi::OPENMPI,
    };
    let mut line = String::from(PASSED);
    // SAFETY: the library is our own front, and the calls have the standard's arguments.
    unsafe {
        let library = libloading::Library::new(crate::tree::front(front)?)?;
        macro_rules! call {
            ($name:ident($($argument:expr => $kind:ty),*)) => {{
                let function = library.get::<unsafe extern "C" fn($($kind),*) -> c_int>(stringify!($name))?;
                ensure!(function($($argument),*) == 0, "{} has failed", stringify!($name));
            }};
        }
        let handle = |canonical| match abi.handle(canonical).map(|named| named.source) {
            Some(Source::Number(number)) => Ok(number),
            Some(Source::AddressOf(name)) => Ok(library.get::<*mut c_void>(name)?.addr()),
            _ => bail!("the ABI lacks the handle {canonical:#x}"),
        };
        let (world, int, sum) = (handle(MPI_COMM_WORLD.0)?, handle(MPI_INT.0)?, handle(MPI_SUM.0)?);
        let (mut rank, mut size, mut total, mut status) = (0, 0, 0, [0u64; 4]);
        call!(MPI_Init(0 => usize, 0 => usize));
        call!(MPI_Comm_rank(world => usize, &mut rank => *mut c_int));
        call!(MPI_Comm_size(world => usize, &mut size => *mut c_int));
        ensure!(size == RANKS as c_int, "the world has {size} ranks, not {RANKS}");
        let (mut token, any) = (rank + 1, abi.encode(ConstantKind::Rank, MPI_ANY_SOURCE.0));
        call!(MPI_Allreduce(&token => *const c_int, &mut total => *mut c_int, 1 => c_int,
            int => usize, sum => usize, world => usize));
        call!(MPI_Sendrecv_replace(&mut token => *mut c_int, 1 => c_int, int => usize,
            1 - rank => c_int, 0 => c_int, any => c_int, 0 => c_int, world => usize,
            status.as_mut_ptr() => *mut u64));
        let source = *status.as_ptr().byte_add(abi.status.source).cast::<c_int>();
        ensure!((total, token, source) == (3, 2 - rank, 1 - rank), "a message arrived wrong");
        for (kind, _) in GPUS {
            let query = format!("MPIX_Query_{kind}_support");
            if library.get::<unsafe extern "C" fn() -> c_int>(query.as_str())?() != 0 {
                line += &format!(" {kind}");
            }
        }
        call!(MPI_Finalize());
    }
    crate::output::print(line + "\n")
}
