//! The launchers that anympi knows, and how each shows in the processes that it starts.

use crate::Vendor;
use crate::ancestors::Process;
use crate::settings::{self, RANK_ALIASES};
use std::ffi::OsString;
use std::path::Path;

/// The two ways in which MPI's own launchers talk to their ranks.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Style {
    Hydra,
    OpenMpi,
}

impl Style {
    pub const fn title(self) -> &'static str {
        match self {
            Self::Hydra => "Hydra, the launcher of MPICH and its family",
            Self::OpenMpi => "Open MPI's launcher",
        }
    }

    pub fn of_vendor(vendor: Vendor) -> Option<Self> {
        match vendor {
            Vendor::Openmpi => Some(Self::OpenMpi),
            Vendor::Other => None,
            _ => Some(Self::Hydra),
        }
    }

    /// Whether a vendor's library may be able to join such a job. MPICH and Intel MPI can be set up to
    /// speak Open MPI's protocol.
    pub fn starts(self, vendor: Vendor, has_pmix: bool) -> bool {
        let speaks_pmix = has_pmix || settings::value("I_MPI_PMI_LIBRARY").is_some();
        Self::of_vendor(vendor).is_none_or(|own| own == self)
            || (self == Self::OpenMpi && speaks_pmix)
    }
}

/// Whether a process with a job's variables is one of its ranks.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Standing {
    Rank,
    /// Only a first rank is ever in doubt, so the others still stop a job that has gone wrong.
    InDoubt,
    /// It has only inherited them.
    Alone,
}

#[derive(Debug)]
pub(crate) struct Launcher {
    pub title: &'static str,
    /// `None` for one that may serve either family.
    pub style: Option<Style>,
    /// Its processes above a rank, by the name of the real file.
    pub programs: &'static [&'static str],
    /// It sets this, with a value for each job.
    pub mark: &'static str,
    pub size: &'static str,
    /// Where it does not set `size`: this host's share, and the rank.
    pub share: Option<&'static str>,
    pub rank: Option<&'static str>,
    /// Whether it also starts batch scripts, which are no ranks and get no size.
    pub runs_scripts: bool,
    /// Takes its nearest process and the one that that has started, if they can be seen.
    pub standing: fn(Option<(Process, Process)>) -> Standing,
}

pub(crate) const UNKNOWN: Launcher = Launcher {
    title: "a launcher",
    style: None,
    programs: &[],
    mark: "PMI_SIZE",
    size: "PMI_SIZE",
    share: None,
    rank: None,
    runs_scripts: false,
    standing: |_| Standing::Rank,
};

const OPEN_MPI: Launcher = Launcher {
    title: Style::OpenMpi.title(),
    style: Some(Style::OpenMpi),
    programs: &["orterun", "orted", "prterun", "prted", "prte"],
    mark: "OMPI_COMM_WORLD_SIZE",
    size: "OMPI_COMM_WORLD_SIZE",
    ..UNKNOWN
};

const MPIRUN_RSH: Launcher =
    Launcher { title: "MVAPICH's mpirun_rsh", programs: &["mpispawn"], ..UNKNOWN };

pub(crate) const FLUX_MARK: &str = "FLUX_JOB_ID";
pub(crate) const SLURM_MARK: &str = "SLURM_STEP_NUM_TASKS";

/// Where the variables of several tell the same size, the first counts. So each comes before those that
/// usually start it.
pub(crate) static LAUNCHERS: [Launcher; 9] = [
    Launcher {
        title: "Flux",
        programs: &["flux-shell", "flux-broker"],
        mark: FLUX_MARK,
        size: "FLUX_JOB_SIZE",
        runs_scripts: true,
        ..UNKNOWN
    },
    OPEN_MPI,
    // Started as `prterun`, it tells only the rank.
    Launcher { mark: "PRTE_LAUNCHED", rank: Some("PMIX_RANK"), ..OPEN_MPI },
    Launcher {
        title: Style::Hydra.title(),
        style: Some(Style::Hydra),
        programs: &["hydra_pmi_proxy", "mpiexec.hydra", "mpiexec.gforker"],
        mark: "MPI_LOCALNRANKS",
        // With -pmi-port, it tells no more.
        share: Some("MPI_LOCALNRANKS"),
        ..UNKNOWN
    },
    Launcher { mark: "MV2_COMM_WORLD_SIZE", size: "MV2_COMM_WORLD_SIZE", ..MPIRUN_RSH },
    Launcher { mark: "MVP_COMM_WORLD_SIZE", size: "MVP_COMM_WORLD_SIZE", ..MPIRUN_RSH },
    Launcher {
        title: "srun (see its --mpi option)",
        // The second is Debian's.
        programs: &["slurmstepd", "slurmstepd-wlm"],
        mark: SLURM_MARK,
        size: SLURM_MARK,
        runs_scripts: true,
        standing: standing_in_slurm,
        ..UNKNOWN
    },
    Launcher {
        title: "Cray's PALS",
        programs: &["palsd"],
        mark: "PALS_LOCAL_SIZE",
        share: Some("PALS_LOCAL_SIZE"),
        rank: Some("PALS_RANKID"),
        ..UNKNOWN
    },
    UNKNOWN,
];

/// A variable that a launcher has set, and not anympi.
pub(crate) fn told(variable: &str) -> Option<OsString> {
    let is_alias = || settings::words(RANK_ALIASES).contains(&variable.to_lowercase());
    settings::value(variable).filter(|_| !is_alias())
}

pub(crate) fn number(variable: &str) -> Option<u32> {
    told(variable)?.to_str()?.parse().ok()
}

impl Launcher {
    pub fn runs_as(&self, program: &Path) -> bool {
        self.programs.iter().any(|name| program.ends_with(name))
    }

    /// The job has at least this many processes, by the variables of this launcher.
    pub fn least_size(&self) -> Option<u32> {
        let (share, rank) = (self.share.and_then(number), self.rank.and_then(number));
        number(self.size).or(share.max(rank.map(|rank| rank.saturating_add(1))))
    }
}

/// Slurm's variables of a step also reach the shell of `srun --pty`, and a batch job that was submitted
/// from a step.
fn standing_in_slurm(seen: Option<(Process, Process)>) -> Standing {
    let (daemon, task) = seen.unzip();
    // The daemon's title is such as `slurmstepd: [12.batch]`.
    let title = daemon.map(|daemon| daemon.words().concat());
    let is_step = |name: &str| title.as_ref().is_some_and(|it| it.contains(&format!(".{name}]")));
    if is_step("batch") || is_step("interactive") {
        return Standing::Alone;
    }
    if number("SLURM_PROCID").is_some_and(|rank| rank > 0)
        || number("SLURM_TASK_PID") == Some(std::process::id())
    {
        return Standing::Rank;
    }
    // A shell with no script ends at once in the other tasks, which have no input.
    let is_prompt = |task: Process| {
        let words = task.words();
        !words.is_empty() && words[1..].iter().all(|word| word.starts_with('-'))
    };
    match told("SLURM_PTY_PORT") {
        Some(_) if task.is_some_and(is_prompt) => Standing::Alone,
        Some(_) => Standing::InDoubt,
        None if daemon.is_none() && told("ENVIRONMENT").is_some_and(|it| it == "BATCH") => {
            Standing::InDoubt
        }
        None => Standing::Rank,
    }
}
