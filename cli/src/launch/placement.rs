//! Where on its host a rank runs: the values of `--bind-to` and `--map-by`.

use super::hosts::count;
use std::collections::BTreeSet;

/// A part of a host, in each launcher's words. A launcher that has none has an empty one.
#[derive(Debug, PartialEq)]
pub struct Level {
    names: &'static str,
    pub hydra: &'static str,
    pub open_mpi: &'static str,
    /// For `I_MPI_PIN_DOMAIN`.
    pub intel: &'static str,
    pub slurm: &'static str,
    pub pals: &'static str,
}

const fn level(names: &'static str, words: [&'static str; 5]) -> Level {
    let [hydra, open_mpi, intel, slurm, pals] = words;
    Level { names, hydra, open_mpi, intel, slurm, pals }
}

pub const THREAD: &Level =
    &level("hwthread thread", ["hwthread", "hwthread", "1", "threads", "thread"]);
pub const CORE: &Level = &level("core", ["core", "core", "core", "cores", "core"]);
pub const SOCKET: &Level =
    &level("socket package sock", ["socket", "socket", "socket", "sockets", ""]);
/// As a binding, the whole host.
pub const NONE: &Level = &level("none machine board", ["none", "none", "node", "none", "none"]);
const LEVELS: [&Level; 8] = [
    THREAD,
    CORE,
    &level("l1cache cache1", ["l1cache", "l1cache", "cache1", "", ""]),
    &level("l2cache cache2", ["l2cache", "l2cache", "cache2", "", ""]),
    &level("l3cache cache3", ["l3cache", "l3cache", "cache3", "", ""]),
    &level("numa", ["numa", "numa", "numa", "ldoms", "numa"]),
    SOCKET,
    NONE,
];

fn level_called(name: &str) -> Option<&'static Level> {
    LEVELS.into_iter().find(|level| level.names.split(' ').any(|it| it == name))
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Mapping {
    /// Each host is filled before the next.
    Slots,
    /// Hosts get a rank each in turn.
    Hosts,
    /// So do the parts of a host.
    Parts(&'static Level),
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Placement {
    pub binding: Option<&'static Level>,
    pub mapping: Option<Mapping>,
    /// How many of the binding's parts a rank gets.
    pub width: Option<u32>,
    pub counts_threads: bool,
    pub per_node: Option<u32>,
    pub per_socket: Option<u32>,
    pub may_oversubscribe: Option<bool>,
}

impl Placement {
    /// `None` for a value that only one vendor has.
    pub fn with_binding(mut self, value: &str) -> Option<Self> {
        let mut parts = value.split([':', ',']);
        self.binding = Some(level_called(parts.next()?)?);
        for part in parts.filter(|it| !["overload-allowed", "if-supported"].contains(it)) {
            self.width = Some(count(part).ok()?);
        }
        Some(self)
    }

    /// `None` for a value that only one vendor has.
    pub fn with_mapping(mut self, value: &str) -> Option<Self> {
        let mut parts = value.split([':', ',']);
        match parts.next()? {
            "" => {}
            "slot" | "machine" | "board" => self.mapping = Some(Mapping::Slots),
            "node" => self.mapping = Some(Mapping::Hosts),
            "ppr" => match (count(parts.next()?).ok()?, parts.next()?) {
                (ranks, "node") => self.per_node = Some(ranks),
                (ranks, "socket" | "package") => self.per_socket = Some(ranks),
                _ => return None,
            },
            name => {
                self.mapping = Some(Mapping::Parts(level_called(name).filter(|&it| it != NONE)?))
            }
        }
        for part in parts {
            match part {
                "oversubscribe" => self.may_oversubscribe = Some(true),
                "nooversubscribe" => self.may_oversubscribe = Some(false),
                "hwtcpus" => self.counts_threads = true,
                "corecpus" => self.counts_threads = false,
                _ => self.width = Some(count(part.strip_prefix("pe=")?).ok()?),
            }
        }
        Some(self)
    }

    /// The binding that was given, or that Open MPI takes a width or a mapping to imply.
    pub fn implied_binding(&self) -> Option<&'static Level> {
        let cpu = self.width.map(|_| if self.counts_threads { THREAD } else { CORE });
        let mapped = match self.mapping {
            Some(Mapping::Parts(level)) => Some(level),
            _ => None,
        };
        self.binding.or(cpu).or(mapped)
    }

    /// Whether the mapping puts the ranks in this order anyway.
    pub fn is_ranked_by(&self, ranking: &str) -> bool {
        match self.mapping {
            Some(Mapping::Hosts) => ranking == "node",
            Some(Mapping::Parts(level)) if self.scatters() => level_called(ranking) == Some(level),
            _ => ["slot", "core", "fill"].contains(&ranking),
        }
    }

    /// Whether neighbouring ranks go to different large parts of a host.
    pub fn scatters(&self) -> bool {
        matches!(self.mapping, Some(Mapping::Parts(level)) if level != CORE && level != THREAD)
    }
}

/// Whether a value that has no translation is Hydra's, and not Open MPI's.
pub fn is_hydras(value: &str) -> bool {
    let (name, rest) = value.split_once(':').unwrap_or((value, ""));
    let starts = ["rr", "user", "pci", "gpu", "ib", "en", "eth", "hfi", "hsn", "l4", "l5"];
    starts.iter().any(|start| name.starts_with(start))
        || ["dcache", "icache", "ucache"].iter().any(|end| name.ends_with(end))
        || (level_called(name).is_some() && count(rest).is_ok())
}

/// This host's processors, which stand for those of the others.
#[derive(Clone, Copy)]
pub struct Topology {
    pub sockets: u32,
    pub cores: u32,
    pub threads: u32,
}

impl Topology {
    pub fn of_this_host() -> Self {
        let cpus = std::fs::read_dir("/sys/devices/system/cpu").into_iter().flatten().flatten();
        let places = Vec::from_iter(cpus.filter_map(|cpu| {
            let read = |name| std::fs::read(cpu.path().join("topology").join(name)).ok();
            read("physical_package_id").zip(read("thread_siblings"))
        }));
        let sockets = BTreeSet::from_iter(places.iter().map(|(socket, _)| socket)).len();
        let [sockets, cores, threads] = [sockets, BTreeSet::from_iter(&places).len(), places.len()]
            .map(|number| number.max(1) as u32);
        Self { sockets, cores, threads }
    }
}
