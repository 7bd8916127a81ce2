//! A job in the words of Open MPI's launchers.

use super::hosts::{self, Host};
use super::job::Job;
use super::launcher::Kind;
use super::layout::{Site, exceeds_slots};
use super::placement::{CORE, Mapping, NONE, THREAD};
use crate::audit::Variables;
use anyhow::{Result, ensure};
use anympi_backends::settings;
use std::ffi::{OsStr, OsString};
use std::os::unix::ffi::OsStrExt;
use std::process::Command;

/// Open MPI 4 refuses `-x` where this is set.
const LIST: &str = "OMPI_MCA_mca_base_env_list";
/// What Open MPI 4 makes of the `-x` in a tuning file, and takes together with other `-x`.
const LIST_OF_FILES: &str = "OMPI_MCA_mca_base_env_list_internal";
/// Open MPI 5's.
const PATTERNS: &str = "PMIX_MCA_pmdl_ompi_include_envars";

fn delimiter() -> OsString {
    settings::value(&format!("{LIST}_delimiter")).unwrap_or(";".into())
}

/// The list in `variable`, with those of `entries` that it lacks.
fn extended(variable: &str, default: &str, delimiter: &OsStr, entries: &[OsString]) -> OsString {
    let given = settings::value(variable).unwrap_or(default.into());
    let given = given.as_bytes().split(|byte| delimiter.as_bytes().contains(byte));
    let mut list = Vec::from_iter(given.filter(|it| !it.is_empty()).map(OsStr::from_bytes));
    for entry in entries {
        if !list.contains(&entry.as_os_str()) {
            list.push(entry);
        }
    }
    list.join(delimiter)
}

fn exporting(names: &[OsString]) -> Variables {
    let list = if std::env::var_os(LIST).is_some() { LIST } else { LIST_OF_FILES };
    let patterns = extended(PATTERNS, "OMPI_*,OPAL_*", ",".as_ref(), names);
    vec![(list, extended(list, "", &delimiter(), names)), (PATTERNS, patterns)]
}

/// Makes Open MPI's launchers pass `variables` and the user's settings to other hosts, as the others do
/// unasked. Ranks there would else run on the MPI that they were built for.
pub fn forwarding(variables: &Variables) -> Variables {
    let ours = variables.iter().map(|(name, _)| OsString::from(name));
    exporting(&Vec::from_iter(ours.chain(settings::all().map(|(name, _)| name))))
}

/// Whether the user's own list could hold this value.
pub fn can_carry(value: &OsStr) -> bool {
    !value.as_bytes().iter().any(|byte| delimiter().as_bytes().contains(byte))
}

pub fn tell(command: &mut Command, job: &Job, ranks: &[Vec<OsString>], site: Site) -> Result<()> {
    let assignments =
        job.variables.iter().map(|(name, value)| [&**name, value].join(OsStr::new("=")));
    let mut assignments = Vec::from_iter(assignments);
    let is_left =
        |name: &&OsString| std::env::var_os(name).is_some() && !job.variables.contains_key(*name);
    let names = Vec::from_iter(job.exported.iter().filter(is_left).cloned());
    if !names.is_empty() {
        command.envs(exporting(&names));
    }
    if std::env::var_os(LIST).is_some() {
        let entries = [names, std::mem::take(&mut assignments)].concat();
        command.env(LIST, extended(LIST, "", &delimiter(), &entries)).env_remove(LIST_OF_FILES);
    }

    let (may, mut hosts) = (job.placement.may_oversubscribe, job.hosts.clone());
    let mut per_node = job.placement.per_node.filter(|_| hosts.is_empty());
    // Open MPI refuses a `ppr` that this host cannot hold, even where it may oversubscribe.
    let is_beyond = |most| most > site.topology.cores || job.ranks().is_some_and(|all| all > most);
    let is_crowded = per_node.is_some_and(is_beyond) && !site.has_hosts && may != Some(false);
    if is_crowded {
        hosts.push(Host::new("localhost", per_node.take()));
    }
    // Hydra runs any number of ranks. To allow that where there is no need would end Open MPI 5's binding.
    let needs = is_crowded || exceeds_slots(job, site) || shares_cores(job, site);
    let oversubscribes = may.unwrap_or(needs && !job.has_own_mapping);
    command.args(oversubscribes.then_some("--oversubscribe"));
    command.args((may == Some(false)).then_some("--nooversubscribe"));
    place(command, job, per_node, oversubscribes)?;

    for (index, (app, rank)) in job.apps.iter().zip(ranks).enumerate() {
        command.args((index > 0).then_some(":")).args(&app.passed);
        match app.hosts.is_empty() {
            true => tell_hosts(command, job, &hosts, job.ranks())?,
            false => tell_hosts(command, job, &app.hosts, app.ranks)?,
        }
        // Open MPI 4 takes each for one program.
        command.args(assignments.iter().flat_map(|assignment| [OsStr::new("-x"), assignment]));
        command.args(app.ranks.iter().flat_map(|ranks| ["-n".into(), ranks.to_string()]));
        command.args(rank);
    }
    Ok(())
}

/// Whether a host has more slots than cores, or is named for several programs, whose slots it would not add.
fn shares_cores(job: &Job, site: Site) -> bool {
    let own = Vec::from_iter(job.apps.iter().flat_map(|app| hosts::merged(&app.hosts)));
    let all = [hosts::merged(&job.hosts), hosts::merged(&own)].concat();
    let ranks = job.ranks().unwrap_or(u32::MAX);
    let share = ranks.div_ceil(all.len().max(1) as u32).min(job.ranks().unwrap_or(0));
    let is_crowded = |host: &Host| host.slots.unwrap_or(share).min(ranks) > site.topology.cores;
    hosts::merged(&own).len() < own.len() || all.iter().any(is_crowded)
}

/// Open MPI refuses a file that has this host under several names.
pub fn name_this_host_once(job: &mut Job) {
    let own = rustix::system::uname().nodename().to_string_lossy().into_owned();
    let is_this = |name: &str| name == own || name == "localhost" || name == "127.0.0.1";
    let all = job.apps.iter_mut().flat_map(|app| &mut app.hosts).chain(&mut job.hosts);
    let mut first = None;
    for host in all.filter(|host| is_this(&host.name)) {
        host.name = first.get_or_insert(host.name.clone()).clone();
    }
}

fn tell_hosts(command: &mut Command, job: &Job, hosts: &[Host], ranks: Option<u32>) -> Result<()> {
    let mut hosts = hosts::merged(hosts);
    // Without a count, a host has its cores if it is in a file of Open MPI's, and else an equal share.
    let is_by_cores = !job.hosts_in_file.is_empty() && !job.hosts_take_turns;
    let shared = ranks.filter(|_| job.placement.may_oversubscribe != Some(false)).unwrap_or(1);
    let share = shared.div_ceil(hosts.len().max(1) as u32);
    for host in hosts.iter_mut().filter(|_| !is_by_cores) {
        host.slots.get_or_insert(share);
    }
    let needs_file = |host: &Host| !host.extras.is_empty() || host.slots.is_none();
    let written = |separator| Vec::from_iter(hosts.iter().map(|host| host.written(separator)));
    if hosts.len() > super::hydra::LONGEST_LIST || hosts.iter().any(needs_file) {
        let text = written(" slots=").join("\n") + "\n";
        command.arg("--hostfile").arg(crate::scratch::file("hosts", text.as_bytes())?);
    } else if !hosts.is_empty() {
        command.args(["--host", &written(":").join(",")]);
    }
    Ok(())
}

fn place(
    command: &mut Command,
    job: &Job,
    per_node: Option<u32>,
    oversubscribes: bool,
) -> Result<()> {
    let placement = &job.placement;
    let takes_turns = job.hosts_take_turns
        && job.hosts.len() > 1
        && job.hosts.iter().all(|it| it.slots.is_none());
    // Where it may oversubscribe, Open MPI 5's default mapping puts all ranks on the first host.
    let default = settings::words("PRTE_MCA_rmaps_default_mapping_policy");
    let ignores_slots = job.kind == Kind::OpenMpi5
        && job.hosts.len() > 1
        && (oversubscribes || default == ["oversubscribe"]);
    let binding = placement.binding.or(placement.width.and(placement.implied_binding()));
    let width = placement.width.filter(|_| binding != Some(NONE));
    let mapping = match (per_node, placement.per_socket, placement.mapping) {
        (_, Some(ranks), _) => Some(format!("ppr:{ranks}:socket")),
        (Some(ranks), ..) => {
            ensure!(
                !placement.scatters() && !job.has_own_mapping,
                "Open MPI cannot take both a count for each node and a mapping, unless the hosts are named"
            );
            Some(format!("ppr:{ranks}:node"))
        }
        (.., Some(Mapping::Hosts)) => Some("node".into()),
        // It refuses to map by a core what is wider than one.
        (.., Some(Mapping::Parts(part))) if width.is_none() || placement.scatters() => {
            Some(part.open_mpi.into())
        }
        (.., None) if takes_turns && !job.has_own_mapping => Some("node".into()),
        (.., None) if ignores_slots && !job.has_own_mapping => Some("slot".into()),
        (.., mapping) => (mapping.is_some() || width.is_some()).then(|| "slot".into()),
    };
    if let Some((width, level)) = width.zip(binding) {
        ensure!(
            level == CORE || level == THREAD,
            "Open MPI cannot bind to {width} of {}",
            level.hydra
        );
    }
    if let Some(mapping) = mapping {
        let width = width.map(|width| format!(":PE={width}")).unwrap_or_default();
        command.args(["--map-by", &format!("{mapping}{width}")]);
    }
    if placement.counts_threads || (width.is_some() && binding == Some(THREAD)) {
        command.arg("--use-hwthread-cpus");
    }
    if let Some(level) = binding {
        let may_share = level != NONE && placement.may_oversubscribe != Some(false);
        let qualifier = if may_share { ":overload-allowed" } else { "" };
        command.args(["--bind-to", &format!("{}{qualifier}", level.open_mpi)]);
    }
    Ok(())
}
