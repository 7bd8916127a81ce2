//! Works out from the counts and the hosts what no launcher's option says by itself.

use super::hosts::{self, HYDRAS_KEYS, Host, OPEN_MPIS_KEYS};
use super::job::Job;
use super::launcher::Kind;
use super::placement::{Mapping, SOCKET, Topology};
use anyhow::{Context, Result, ensure};
use anympi_backends::settings;

/// What the launcher has besides its options.
#[derive(Clone, Copy)]
pub struct Site {
    pub topology: Topology,
    /// It has hosts from a scheduler or a variable.
    pub has_hosts: bool,
}

impl Site {
    pub fn here() -> Self {
        let sources = "SLURM_JOB_ID PBS_NODEFILE LSB_JOBID PE_HOSTFILE LOADL_HOSTFILE COBALT_NODEFILE \
            FLUX_URI HYDRA_HOST_FILE I_MPI_HYDRA_HOST_FILE OMPI_MCA_orte_default_hostfile \
            PRTE_MCA_prte_default_hostfile";
        let has_hosts = sources.split(' ').any(|variable| settings::value(variable).is_some());
        Self { topology: Topology::of_this_host(), has_hosts }
    }
}

pub fn settle(job: &mut Job, site: Site) -> Result<()> {
    share_hosts(job)?;
    drop_foreign_keys(job)?;
    if !job.kind.is_open_mpi() {
        count_sockets(job, site.topology)?;
    }
    if let Some(slots) = job.placement.per_node {
        let lists = job.apps.iter_mut().map(|app| &mut app.hosts).chain([&mut job.hosts]);
        for list in lists {
            *list = hosts::merged(list);
            list.iter_mut().for_each(|host| host.slots = Some(slots));
        }
    }
    let is_mixed = job.apps.len() > 1;
    for app in job.apps.iter_mut().filter(|app| app.ranks.is_none()) {
        let hosts = if app.hosts.is_empty() && !is_mixed { &job.hosts } else { &app.hosts };
        let is_counted = !hosts.is_empty() && hosts.iter().all(|host| host.slots.is_some());
        app.ranks = is_counted.then(|| hosts::slots(hosts)).or(is_mixed.then_some(1));
    }
    if job.placement.may_oversubscribe == Some(false) && !job.kind.is_open_mpi() {
        ensure!(!exceeds_slots(job, site), "--nooversubscribe: there are more ranks than slots");
    }
    if !job.kind.is_open_mpi() {
        deal(job, site)?;
    }
    Ok(())
}

/// Where only the first program names hosts, they are the job's.
fn share_hosts(job: &mut Job) -> Result<()> {
    let in_file = hosts::merged(&job.hosts_in_file);
    for host in job.apps.iter_mut().flat_map(|app| &mut app.hosts).filter(|_| !in_file.is_empty()) {
        let entry = in_file.iter().find(|entry| entry.name == host.name);
        let entry = entry.with_context(|| format!("the host file lacks {}", host.name))?;
        *host = Host { slots: host.slots.or(entry.slots), ..entry.clone() };
    }
    job.hosts = job.hosts_in_file.clone();
    if let [first, others @ ..] = &mut job.apps[..]
        && others.iter().all(|app| app.hosts.is_empty())
        && (others.is_empty() || in_file.is_empty())
        && !first.hosts.is_empty()
    {
        job.hosts = std::mem::take(&mut first.hosts);
    }
    Ok(())
}

fn drop_foreign_keys(job: &mut Job) -> Result<()> {
    let own = match job.kind {
        Kind::Hydra => &HYDRAS_KEYS[..],
        kind if kind.is_open_mpi() => &OPEN_MPIS_KEYS,
        _ => &[],
    };
    let launcher = job.kind.title();
    for host in job.apps.iter_mut().flat_map(|app| &mut app.hosts).chain(&mut job.hosts) {
        for extra in std::mem::take(&mut host.extras) {
            let key = extra.split('=').next().unwrap_or_default();
            let line = format!("skipped {key} in the host file, which {launcher} lacks");
            if own.contains(&key) {
                host.extras.push(extra);
            } else if key != "max_slots" && !job.skipped.contains(&line) {
                ensure!(key != "binding", "{launcher} cannot honour the host file's {extra}");
                job.skipped.push(line);
            }
        }
    }
    Ok(())
}

/// Only Open MPI counts ranks by the socket. The others can deal them to the sockets in turn, or fill one
/// after the other.
fn count_sockets(job: &mut Job, Topology { sockets, cores, .. }: Topology) -> Result<()> {
    let placement = &mut job.placement;
    let Some(ranks) = placement.per_socket.take() else { return Ok(()) };
    let on_host = ranks.saturating_mul(sockets);
    placement.per_node = Some(on_host);
    if ranks == 1 || sockets == 1 {
        placement.mapping = Some(Mapping::Parts(SOCKET));
        return Ok(());
    }
    ensure!(
        placement.width.is_some_and(|width| width.saturating_mul(on_host) == cores),
        "{} cannot put {ranks} neighbouring ranks on each socket. Use -ppn {on_host} --map-by socket, \
         which deals them in turn",
        job.kind.title()
    );
    Ok(())
}

/// False also where only the launcher knows the slots.
pub fn exceeds_slots(job: &Job, site: Site) -> bool {
    let Topology { cores, threads, .. } = site.topology;
    let allowed = std::thread::available_parallelism().map_or(threads, |it| it.get() as u32);
    let cpus = if job.placement.counts_threads { threads } else { cores }.min(allowed);
    let slots =
        |hosts: &[Host]| hosts.iter().map(|host| u64::from(host.slots.unwrap_or(cpus))).sum();
    let exceeds = |ranks: Option<u32>, slots: u64| ranks.is_some_and(|it| u64::from(it) > slots);
    if job.apps.iter().any(|app| !app.hosts.is_empty()) {
        let mut placed = job.apps.iter().filter(|app| !app.hosts.is_empty());
        return placed.any(|app| exceeds(app.ranks, slots(&app.hosts)));
    }
    match job.hosts.is_empty() {
        true => !site.has_hosts && exceeds(job.ranks(), cpus.into()),
        false => exceeds(job.ranks(), slots(&job.hosts)),
    }
}

/// These launchers take one list of hosts for the job, and fill them in its order.
fn deal(job: &mut Job, site: Site) -> Result<()> {
    let in_turn = job.placement.mapping == Some(Mapping::Hosts);
    if job.apps.iter().any(|app| !app.hosts.is_empty()) {
        let mut runs = Vec::new();
        for app in &mut job.apps {
            let own = std::mem::take(&mut app.hosts);
            let hosts = if own.is_empty() { &job.hosts } else { &own };
            ensure!(!hosts.is_empty(), "name hosts for each program, or for the first alone");
            runs.extend(hosts::dealt(hosts, app.ranks.unwrap_or(1), in_turn));
        }
        job.hosts = runs;
    } else if in_turn && !job.hosts.is_empty() {
        let ranks = *job.apps[0].ranks.get_or_insert(hosts::slots(&job.hosts));
        job.hosts = hosts::dealt(&job.hosts, job.ranks().unwrap_or(ranks), true);
    } else if in_turn && site.has_hosts && job.kind != Kind::Slurm {
        ensure!(job.ranks().is_some(), "--map-by node needs -n on {}", job.kind.title());
        job.placement.per_node = Some(1);
    }
    Ok(())
}
