//! The machine's scheduler, and how it starts the ranks of a backend.

use anyhow::{Context, Result};
use anympi_backends::elf::Elf;
use anympi_backends::search::is_program;
use anympi_backends::settings;
use std::path::Path;
use std::process::Command;

pub struct Scheduler {
    pub title: &'static str,
    /// The words before `-n`.
    pub launcher: Vec<String>,
    /// Elsewhere, a launch would wait in the queue.
    pub is_in_job: bool,
}

fn is_installed(program: &str) -> bool {
    settings::paths("PATH").iter().any(|folder| is_program(&folder.join(program)))
}

fn is_set(variable: &str) -> bool {
    settings::value(variable).is_some()
}

/// A distribution's MPI packages bring Slurm's commands to machines that have no Slurm.
pub fn is_slurm_set_up() -> bool {
    let files = ["/etc/slurm/slurm.conf", "/etc/slurm-llnl/slurm.conf", "/run/slurm/conf"];
    ["SLURM_JOB_ID", "SLURM_CONF", "SLURM_CONF_SERVER"].into_iter().any(is_set)
        || files.iter().any(|file| Path::new(file).exists())
}

/// The first of the `wanted` protocols that Slurm has a plugin for.
fn slurm_protocol(wanted: &[&'static str]) -> Result<&'static str> {
    // Some releases print the list on stderr.
    let mut list = Command::new("sh");
    let said = crate::child::output_within(20, list.args(["-c", "exec srun --mpi=list 2>&1"]));
    let said = said.context("srun --mpi=list has failed")?;
    let is_offered = |protocol: &&&str| said.split_whitespace().any(|word| word == **protocol);
    wanted.iter().find(is_offered).copied().with_context(|| {
        let wanted = wanted.join(" or ");
        format!("Slurm has no plugin for {wanted}, which the backend needs. Start jobs with anympi run -n")
    })
}

impl Scheduler {
    pub fn find(backend: &Elf) -> Result<Option<Self>> {
        // Flux may run inside a job of Slurm's.
        if is_set("FLUX_URI") && is_installed("flux") {
            let launcher = vec!["flux".into(), "run".into()];
            return Ok(Some(Self { title: "Flux", launcher, is_in_job: true }));
        }
        if !is_slurm_set_up() || !is_installed("srun") {
            return Ok(None);
        }
        let has_pmix = backend.imports().any(|name| name == b"PMIx_Init");
        let protocol = slurm_protocol(backend.vendor().slurm_protocols(has_pmix))?;
        let launcher = vec!["srun".into(), format!("--mpi={protocol}")];
        Ok(Some(Self { title: "Slurm", launcher, is_in_job: is_set("SLURM_JOB_ID") }))
    }
}
