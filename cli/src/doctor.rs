//! `anympi doctor`.

use anyhow::{Result, bail, ensure};
use anympi_abi::{ConstantKind, MPI_ANY_SOURCE, MPI_COMM_WORLD, MPI_INT, MPI_SUM, Source};
use anympi_backends::search::Choice;
use anympi_linkage::Family;
use serde::Serialize;
use std::ffi::{c_int, c_void};

const RANKS: u32 = 2;
const PASSED: &str = "this rank has passed";

#[derive(Serialize)]
struct Check {
    front: &'static str,
    ok: bool,
    problem: Option<String>,
}

#[derive(Serialize)]
struct Diagnosis {
    backend: crate::list::Entry,
    reason: String,
    checks: Vec<Check>,
}

impl std::fmt::Display for Diagnosis {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        writeln!(out, "{}    chosen because {}", self.backend, self.reason)?;
        self.checks.iter().try_for_each(|Check { front, problem, .. }| match problem {
            None => writeln!(out, "{front} front: ok on {RANKS} ranks"),
            Some(problem) => writeln!(out, "{front} front: FAILED: {problem}"),
        })
    }
}

fn check(front: Family, backend: &Choice) -> Result<()> {
    let variables = [("ANYMPI_BACKEND", backend.path.clone().into())];
    let mut job = crate::launch::command(backend, RANKS, &variables)?;
    let output = crate::child::output_within(60, job.args(["check-rank", front.name()]))?;
    let passed = output.matches(PASSED).count();
    ensure!(passed == RANKS as usize, "the launcher succeeded, but only {passed} ranks did");
    Ok(())
}

pub fn doctor(report: &crate::options::Report) -> Result<()> {
    let choice = report.backend.choose()?;
    let checks = Family::ALL.map(|front| {
        let problem = check(front, &choice).err().map(|error| format!("{error:#}"));
        Check { front: front.name(), ok: problem.is_none(), problem }
    });
    let failures = checks.iter().filter(|check| !check.ok).count();
    let backend = crate::list::Entry::of(&choice.path, true);
    crate::output::show(
        &Diagnosis { backend, reason: choice.reason, checks: checks.into() },
        report.json,
    )?;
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
        call!(MPI_Finalize());
    }
    crate::output::print(format!("{PASSED}\n"))
}
