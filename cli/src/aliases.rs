//! Gives a rank the variables of both families' launchers, which scripts read to pick a GPU.

use crate::program::{set_variable, unset_variable};
use anympi_backends::launcher::{Launch, Style};
use anympi_backends::settings;
use std::io::IsTerminal;

/// Lists those that we have made up, for the check of the launcher to pass over.
const MARKER: &str = "ANYMPI_RANK_ALIASES";
/// Tells the job that they describe from one that it has started.
const JOB: &str = "ANYMPI_ALIASED_JOB";
pub const BOOKKEEPING: [&str; 2] = [MARKER, JOB];

/// Each fact as Open MPI and Hydra tell it, and then as other launchers do.
const RANK: [&str; 3] = [
    "OMPI_COMM_WORLD_RANK",
    "PMI_RANK",
    "PMI_ID PMIX_RANK FLUX_TASK_RANK PALS_RANKID MV2_COMM_WORLD_RANK SLURM_PROCID",
];
const SIZE: [&str; 3] =
    ["OMPI_COMM_WORLD_SIZE", "PMI_SIZE", "FLUX_JOB_SIZE MV2_COMM_WORLD_SIZE SLURM_STEP_NUM_TASKS"];
const LOCAL_RANK: [&str; 3] = [
    "OMPI_COMM_WORLD_LOCAL_RANK",
    "MPI_LOCALRANKID",
    "FLUX_TASK_LOCAL_ID PALS_LOCAL_RANKID MV2_COMM_WORLD_LOCAL_RANK SLURM_LOCALID",
];
const LOCAL_SIZE: [&str; 3] =
    ["OMPI_COMM_WORLD_LOCAL_SIZE", "MPI_LOCALNRANKS", "PALS_LOCAL_SIZE MV2_COMM_WORLD_LOCAL_SIZE"];

fn number(variable: &str) -> Option<u32> {
    settings::value(variable)?.to_str()?.parse().ok()
}

/// `stale` are the names that we have set for another job.
fn told(
    [open_mpi, hydra, others]: [&str; 3],
    style: Option<Style>,
    stale: &[String],
) -> Option<u32> {
    let own = match style {
        Some(Style::OpenMpi) => Some(open_mpi),
        None if stale.iter().any(|name| name == hydra) => None,
        _ => Some(hydra),
    };
    // Under an MPI's launcher, Slurm's variables describe that launcher's daemon.
    let others = others.split(' ').filter(|name| style.is_none() || name.starts_with("PMI"));
    own.into_iter().chain(others).find_map(number)
}

/// Reads one host's count from Slurm's `2(x3),1`.
fn tasks_on(node: u32, counts: &str) -> Option<u32> {
    let mut passed = 0;
    counts.split(',').find_map(|run| {
        let (tasks, nodes) = run.trim_end_matches(')').split_once("(x").unwrap_or((run, "1"));
        passed += nodes.parse::<u32>().ok()?;
        tasks.parse().ok().filter(|_| node < passed)
    })
}

/// This process's rank, as its launcher tells it.
pub fn rank() -> Option<u32> {
    told(RANK, Launch::detect().and_then(|launch| launch.style), &[])
}

fn made() -> Vec<String> {
    let list = settings::value(MARKER).unwrap_or_default();
    list.to_string_lossy().split_terminator(',').map(String::from).collect()
}

/// Does nothing outside a job, or where that has been done.
pub fn add() {
    let names = "PMI_FD PMI_PORT PMIX_NAMESPACE SLURM_JOB_ID SLURM_STEP_ID FLUX_JOB_ID PALS_APID";
    let job = Vec::from_iter(names.split(' ').map(|name| std::env::var(name).unwrap_or_default()))
        .join(",");
    if std::env::var(JOB).is_ok_and(|marked| marked == job) {
        return;
    }
    // A new launcher may have set some of them in earnest.
    let stale = made();
    unset_variable(MARKER);
    let Some(Launch { style, .. }) = Launch::detect().filter(|it| !it.is_child_of_rank) else {
        return;
    };
    // What is typed into the shell of `srun --pty` has the variables of a step, and is no rank.
    if style.is_none()
        && std::io::stdin().is_terminal()
        && number("SLURM_TASK_PID") != Some(std::process::id())
    {
        return;
    }
    let by_slurm = || {
        let counts = settings::value("SLURM_STEP_TASKS_PER_NODE").filter(|_| style.is_none())?;
        tasks_on(number("SLURM_NODEID")?, counts.to_str()?)
    };
    let facts = [RANK, SIZE, LOCAL_RANK, LOCAL_SIZE];
    let mut values = facts.map(|names| told(names, style, &stale));
    values[3] = values[3].or_else(by_slurm);
    let mut made = Vec::new();
    for (names, value) in facts.iter().zip(values) {
        let Some(value) = value.filter(|_| values[0].is_some()) else { continue };
        for (family, name) in [(Style::OpenMpi, names[0]), (Style::Hydra, names[1])] {
            // The other family's may be left from what has started this launcher, such as srun.
            let is_stale = style.map_or(stale.iter().any(|it| it == name), |own| own != family);
            if is_stale || settings::value(name).is_none() {
                set_variable(name, value.to_string());
                made.push(name);
            }
        }
    }
    if !made.is_empty() {
        set_variable(MARKER, made.join(","));
        set_variable(JOB, job);
    }
}

/// Before a new job, whose ranks they would not describe.
pub fn remove() {
    made().iter().map(String::as_str).chain(BOOKKEEPING).for_each(unset_variable);
}

#[cfg(test)]
mod tests {
    #[test]
    fn slurms_counts_are_read_by_host() {
        let counts = [0, 2, 3, 4, 5].map(|node| super::tasks_on(node, "2(x3),1,16"));
        assert_eq!(counts, [Some(2), Some(2), Some(1), Some(16), None]);
    }
}
