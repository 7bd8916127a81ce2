//! A job in the words of a scheduler's launcher. Each starts one command, in which a rank picks its program.

use super::hosts;
use super::job::Job;
use super::launcher::{Kind, Launcher};
use super::placement::{Level, Mapping, NONE};
use anyhow::{Result, ensure};
use anympi_backends::settings;
use std::ffi::OsString;
use std::process::Command;

pub fn tell(
    command: &mut Command,
    launcher: &Launcher,
    job: &Job,
    rank: &[OsString],
) -> Result<()> {
    match launcher.kind {
        Kind::Flux => flux(command, job)?,
        Kind::Pals => pals(command, job)?,
        _ => slurm(command, job, launcher.protocol)?,
    }
    command.args(job.apps.iter().flat_map(|app| &app.passed)).envs(&job.variables).args(rank);
    Ok(())
}

fn option(command: &mut Command, name: &str, value: Option<impl std::fmt::Display>) {
    command.args(value.map(|value| format!("--{name}={value}")));
}

fn binding(job: &Job, word: fn(&Level) -> &'static str) -> Result<Option<&'static str>> {
    let Some(level) = job.placement.implied_binding() else { return Ok(None) };
    ensure!(!word(level).is_empty(), "{} cannot bind to {}", job.kind.title(), level.hydra);
    Ok(Some(word(level)))
}

fn names(job: &Job) -> Option<String> {
    let names = Vec::from_iter(hosts::merged(&job.hosts).into_iter().map(|host| host.name));
    (!names.is_empty()).then(|| names.join(","))
}

/// The host of each rank, if the hosts have counts.
fn host_of_each_rank(job: &Job) -> Option<Vec<String>> {
    let ranks = job.ranks().filter(|_| job.hosts.iter().any(|host| host.slots.is_some()))?;
    let runs = hosts::dealt(&job.hosts, ranks, false).into_iter();
    Some(runs.flat_map(|run| vec![run.name; run.slots.unwrap_or(1) as usize]).collect())
}

fn slurm(command: &mut Command, job: &Job, protocol: Option<&str>) -> Result<()> {
    let placement = &job.placement;
    // As an mpiexec does, it ends the job when a rank fails, and gives the input to the first.
    command.args(["--export=ALL", "--kill-on-bad-exit=1", "--input=0"]);
    option(command, "mpi", protocol.filter(|_| settings::value("SLURM_MPI_TYPE").is_none()));
    option(command, "ntasks", job.ranks());
    let over_hosts = if let Some(hosts) = host_of_each_rank(job) {
        command.env(
            "SLURM_HOSTFILE",
            crate::scratch::file("hosts", (hosts.join("\n") + "\n").as_bytes())?,
        );
        Some("arbitrary")
    } else {
        option(command, "nodelist", names(job));
        option(command, "nodes", names(job).map(|_| job.hosts.len()));
        option(command, "ntasks-per-node", placement.per_node);
        (placement.mapping == Some(Mapping::Hosts)).then_some("cyclic")
    };
    let in_host = match placement.mapping {
        Some(Mapping::Parts(_)) => Some(if placement.scatters() { ":cyclic" } else { ":block" }),
        _ => None,
    };
    let distribution = over_hosts.or(in_host.map(|_| "block"));
    option(
        command,
        "distribution",
        distribution.map(|it| format!("{it}{}", in_host.unwrap_or_default())),
    );
    option(command, "cpu-bind", binding(job, |level| level.slurm)?);
    option(command, "cpus-per-task", placement.width);
    command.args((placement.may_oversubscribe == Some(true)).then_some("--overcommit"));
    Ok(())
}

fn flux(command: &mut Command, job: &Job) -> Result<()> {
    let placement = &job.placement;
    command.arg("run");
    ensure!(
        job.hosts.is_empty() && !placement.scatters(),
        "flux run cannot honour hosts, or a mapping by parts of a host"
    );
    option(command, "ntasks", job.ranks().or(Some(1)));
    option(command, "nodes", placement.per_node.map(|it| job.ranks().unwrap_or(1).div_ceil(it)));
    option(command, "cores-per-task", placement.width);
    let affinity = |level: &Level| {
        if level == NONE {
            "off"
        } else if level.hydra == "core" {
            "per-task"
        } else {
            ""
        }
    };
    option(command, "setopt", binding(job, affinity)?.map(|it| format!("cpu-affinity={it}")));
    Ok(())
}

fn pals(command: &mut Command, job: &Job) -> Result<()> {
    let placement = &job.placement;
    let slots = job.hosts.first().and_then(|host| host.slots);
    let is_even = job.hosts.iter().all(|host| host.slots == slots);
    ensure!(
        is_even && hosts::merged(&job.hosts).len() == job.hosts.len() && !placement.scatters(),
        "the site's mpiexec cannot honour uneven counts for hosts, or a mapping by parts of a host"
    );
    command.args(job.ranks().iter().flat_map(|ranks| ["-n".into(), ranks.to_string()]));
    option(command, "hosts", names(job));
    option(command, "ppn", slots.or(placement.per_node));
    option(command, "cpu-bind", binding(job, |level| level.pals)?);
    option(command, "depth", placement.width);
    Ok(())
}
