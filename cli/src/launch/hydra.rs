//! A job in the words of MPICH's launcher, and of Intel MPI's, which descends from it.

use super::hosts::Host;
use super::job::Job;
use super::launcher::Kind;
use super::placement::{CORE, Mapping, NONE, THREAD, Topology};
use anyhow::{Result, ensure};
use std::ffi::OsString;
use std::process::Command;

/// A longer list of hosts goes into a file.
pub const LONGEST_LIST: usize = 100;

pub fn tell(
    command: &mut Command,
    job: &Job,
    ranks: &[Vec<OsString>],
    topology: Topology,
) -> Result<()> {
    tell_hosts(command, job)?;
    match job.kind {
        Kind::Intel => pin(command, job, topology)?,
        _ => bind(command, job),
    }
    for (name, value) in &job.variables {
        command.arg("-genv").args([name, value]);
    }
    for (index, (app, rank)) in job.apps.iter().zip(ranks).enumerate() {
        command.args((index > 0).then_some(":")).args(&app.passed);
        command.args(app.ranks.iter().flat_map(|ranks| ["-n".into(), ranks.to_string()]));
        command.args(rank);
    }
    Ok(())
}

fn tell_hosts(command: &mut Command, job: &Job) -> Result<()> {
    let (hosts, is_intel) = (&job.hosts, job.kind == Kind::Intel);
    let mut per_node = job.placement.per_node.filter(|_| hosts.is_empty());
    let written = |hosts: &[Host]| Vec::from_iter(hosts.iter().map(|host| host.written(":")));
    // Intel MPI passes over the counts in a list, and its repeated names.
    let is_even = hosts.iter().all(|host| host.slots == hosts[0].slots)
        && super::hosts::merged(hosts).len() == hosts.len();
    if hosts.len() > LONGEST_LIST
        || hosts.iter().any(|it| !it.extras.is_empty())
        || (is_intel && !is_even)
    {
        let is_counted = hosts.iter().any(|host| host.slots.is_some());
        let file = crate::scratch::file("hosts", (written(hosts).join("\n") + "\n").as_bytes())?;
        command.arg(if is_counted { "-machinefile" } else { "-f" }).arg(file);
    } else if is_intel && let Some(first) = hosts.first() {
        per_node = first.slots;
        command.args(["-hosts", &Vec::from_iter(hosts.iter().map(|it| &*it.name)).join(",")]);
    } else if !hosts.is_empty() {
        command.args(["-hosts", &written(hosts).join(",")]);
    }
    if let Some(ranks) = per_node {
        command.args(["-ppn", &ranks.to_string()]);
        if is_intel {
            // Else a scheduler's count would win.
            command.env("I_MPI_JOB_RESPECT_PROCESS_PLACEMENT", "0");
        }
    }
    Ok(())
}

fn bind(command: &mut Command, job: &Job) {
    let Some(level) = job.placement.implied_binding() else { return };
    let width = job.placement.width.filter(|_| level != NONE).map(|width| format!(":{width}"));
    command.args(["-bind-to", &format!("{}{}", level.hydra, width.unwrap_or_default())]);
    // By default it maps by what it binds to, which keeps wide ranks apart.
    if let Some(Mapping::Parts(part)) = job.placement.mapping
        && level != NONE
        && (job.placement.width.is_none() || job.placement.scatters())
    {
        command.args(["-map-by", part.hydra]);
    }
}

/// Intel MPI takes `-bind-to` and `-map-by`, and does nothing about them.
fn pin(command: &mut Command, job: &Job, topology: Topology) -> Result<()> {
    let Some(level) = job.placement.implied_binding() else { return Ok(()) };
    if level == NONE {
        command.env("I_MPI_PIN", "0");
        return Ok(());
    }
    let domain = match job.placement.width {
        None | Some(1) => level.intel.into(),
        Some(width) => {
            ensure!(
                level == CORE || level == THREAD,
                "Intel MPI cannot bind to {width} of {}",
                level.hydra
            );
            let threads = if level == CORE { topology.threads / topology.cores } else { 1 };
            width.saturating_mul(threads).to_string()
        }
    };
    let order = if job.placement.scatters() { "scatter" } else { "compact" };
    command.env("I_MPI_PIN", "1").env("I_MPI_PIN_DOMAIN", domain).env("I_MPI_PIN_ORDER", order);
    Ok(())
}
