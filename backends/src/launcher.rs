//! What started this process.

use crate::Vendor;
use crate::settings::{self, MARK};
use std::path::{Path, PathBuf};

/// The two ways in which MPI's own launchers talk to their ranks.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Style {
    Hydra,
    OpenMpi,
}

impl Style {
    pub fn title(self) -> &'static str {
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

    /// The job's least size, if this process has the variables of such a launcher.
    fn size(self) -> Option<u32> {
        match self {
            // With -pmi-port, Hydra tells only this host's share.
            Self::Hydra => {
                number("PMI_SIZE").or(settings::value("PMI_PORT").and(number("MPI_LOCALNRANKS")))
            }
            // Started as `prterun`, it tells only the rank.
            Self::OpenMpi => number("OMPI_COMM_WORLD_SIZE")
                .or_else(|| Some(number("PRTE_LAUNCHED").and(number("PMIX_RANK"))? + 1)),
        }
    }
}

/// The style of a launcher's program, by the name of the real file.
pub fn style_of(program: &Path) -> Option<Style> {
    match program.file_name()?.to_str()? {
        "hydra_pmi_proxy" | "mpiexec.hydra" | "mpiexec.gforker" => Some(Style::Hydra),
        "orterun" | "orted" | "prterun" | "prted" | "prte" => Some(Style::OpenMpi),
        _ => None,
    }
}

/// The launcher that came with a library.
pub fn beside(library: &Path, vendor: Vendor) -> Option<PathBuf> {
    // Debian installs both vendors' in one folder, under these names.
    let own = if vendor == Vendor::Openmpi { "mpiexec.openmpi" } else { "mpiexec.mpich" };
    let library = library.canonicalize().ok()?;
    let prefixes = library.ancestors().skip(2).take(2);
    let mut programs =
        prefixes.flat_map(|prefix| [own, "mpiexec"].map(|n| prefix.join("bin").join(n)));
    programs.find(|program| {
        let style =
            |real: PathBuf| style_of(&real).is_none_or(|s| Some(s) == Style::of_vendor(vendor));
        program.canonicalize().is_ok_and(style)
    })
}

/// The job that this process was started in.
#[derive(Debug)]
pub struct Launch {
    /// `None` for a scheduler's own launcher, which may serve either family.
    pub style: Option<Style>,
    /// The launcher's process above this one.
    pub program: Option<PathBuf>,
    /// The job has at least this many processes.
    pub size: u32,
    /// Whether the job's variables were only inherited, from a rank that started this process.
    pub is_child_of_rank: bool,
}

/// Where other launchers tell the job's size, or this host's share of it. Slurm sets its other
/// variables in batch scripts too, where one process is legitimate.
const OTHER_SIZES: [&str; 4] =
    ["SLURM_STEP_NUM_TASKS", "MV2_COMM_WORLD_SIZE", "MVP_COMM_WORLD_SIZE", "PALS_LOCAL_SIZE"];

pub(crate) fn number(variable: &str) -> Option<u32> {
    settings::value(variable)?.to_str()?.parse().ok()
}

/// What differs between one rank of one job and any other.
pub(crate) fn identity() -> String {
    let variables =
        "PMI_RANK PMI_SIZE PMI_FD PMI_PORT PMI_ID PMIX_NAMESPACE PMIX_RANK SLURM_STEP_ID";
    let values = variables.split(' ').map(|variable| std::env::var(variable).unwrap_or_default());
    values.collect::<Vec<_>>().join(",")
}

/// The processes above this one, nearest first, with their programs.
fn ancestors() -> impl Iterator<Item = (u32, PathBuf)> {
    let parent_of = |process: &u32| {
        let status = std::fs::read(format!("/proc/{process}/stat")).ok()?;
        // The fields after the name, which may itself hold any character, are state and parent.
        String::from_utf8_lossy(&status).rsplit_once(") ")?.1.split(' ').nth(1)?.parse().ok()
    };
    // The search mostly ends at the parent, so nothing is read ahead.
    let mut last = None;
    std::iter::from_fn(move || {
        let process = last.as_ref().map_or(Some(std::os::unix::process::parent_id()), parent_of)?;
        last = Some(process);
        Some((process, std::fs::read_link(format!("/proc/{process}/exe")).unwrap_or_default()))
    })
}

impl Launch {
    pub fn detect() -> Option<Self> {
        let (of_open_mpi, of_hydra) = (Style::OpenMpi.size(), Style::Hydra.size());
        let size_for = |style| if style == Style::Hydra { of_hydra } else { of_open_mpi };
        let told = of_open_mpi.or(of_hydra).or(OTHER_SIZES.into_iter().find_map(number));
        let mark = std::env::var(MARK).unwrap_or_default();
        let marker = mark.split_once(':').filter(|(_, marked)| *marked == identity());
        let marker = marker.and_then(|(process, _)| process.parse::<u32>().ok());
        let marker = marker.filter(|&process| process != std::process::id());
        let any_size = told.or(marker.map(|_| 1))?;

        let (mut is_below_marker, mut launcher) = (false, None);
        for (process, program) in ancestors() {
            is_below_marker |= Some(process) == marker;
            if let Some(style) = style_of(&program) {
                launcher = Some((style, program));
                break;
            }
        }
        // Schedulers set PMI_SIZE as well.
        let by_hydra = of_hydra.and(number("MPI_LOCALNRANKS")).map(|_| Style::Hydra);
        let by_variables = of_open_mpi.map(|_| Style::OpenMpi).or(by_hydra);
        let is_child_of_rank = is_below_marker || (marker.is_some() && launcher.is_none());
        let (style, program) = launcher.filter(|(style, _)| size_for(*style).is_some()).unzip();
        let style = style.or(by_variables);
        let size = style.and_then(size_for).unwrap_or(any_size);
        Some(Self { style, program, size, is_child_of_rank })
    }
}
