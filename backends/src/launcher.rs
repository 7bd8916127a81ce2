//! What started this process, and whether the backend can join that job. Under the wrong launcher
//! most libraries run each process as a world of one and report success.

use crate::{Error, Library, Vendor, settings};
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
            Vendor::OpenMpi => Some(Self::OpenMpi),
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
    let own = if vendor == Vendor::OpenMpi { "mpiexec.openmpi" } else { "mpiexec.mpich" };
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

/// A rank leaves its process id and [`identity`] here for its children.
pub(crate) const MARK: &str = "ANYMPI_PARENT_RANK";

fn number(variable: &str) -> Option<u32> {
    settings::value(variable)?.to_str()?.parse().ok()
}

/// What differs between one rank of one job and any other.
fn identity() -> String {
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

    /// Runs before the backend's init, in which some libraries would abort or hang.
    pub fn check_before_init(&self, backend: &Library) -> Result<(), Error> {
        if self.is_child_of_rank {
            forget_job();
            return Ok(());
        }
        if self.style.is_none() && self.size > 1 && !fits_scheduler(backend) {
            return Err(self.mismatch(backend, "cannot join its job"));
        }
        if self.style.is_none_or(|style| style.starts(backend.vendor, has_pmix(backend))) {
            return Ok(());
        }
        Err(self.mismatch(backend, "cannot join its job"))
    }

    pub fn check_after_init(&self, backend: &Library, world_size: u32) -> Result<(), Error> {
        if self.is_child_of_rank || self.size == 1 || world_size > 1 {
            return Ok(());
        }
        Err(self.mismatch(backend, "runs each as a world of 1"))
    }

    fn mismatch(&self, backend: &Library, effect: &str) -> Error {
        let launcher = match (self.style, &self.program) {
            (Some(style), Some(program)) => format!("{} ({})", style.title(), program.display()),
            (Some(style), None) => style.title().into(),
            _ if number("SLURM_STEP_NUM_TASKS").is_some() => "srun (see its --mpi option)".into(),
            _ => "a launcher".into(),
        };
        let fitting = beside(&backend.path, backend.vendor).map(|path| path.display().to_string());
        let fitting = fitting.unwrap_or(format!("{}'s mpiexec", backend.vendor.title()));
        Error::WrongLauncher(format!(
            "the ranks were started by {launcher}, but the backend {backend} {effect}. Start the \
             program with {fitting}, or set ANYMPI_BACKEND to the launcher's own MPI."
        ))
    }
}

fn has_pmix(backend: &Library) -> bool {
    backend.symbol(c"PMIx_Init").is_some()
}

/// False only where the backend is known to abort on the protocol that the scheduler offers.
fn fits_scheduler(backend: &Library) -> bool {
    let is_srun =
        number("SLURM_STEP_NUM_TASKS").is_some() && settings::value("FLUX_JOB_ID").is_none();
    let offers_pmix = settings::value("PMIX_RANK").is_some();
    match backend.vendor {
        Vendor::Mpich => !offers_pmix || settings::value("PMI_RANK").is_some() || has_pmix(backend),
        // Before 5.0, it could be built with components for the older protocols.
        Vendor::OpenMpi if !offers_pmix && is_srun => {
            ["s1", "s2", "cray"].iter().any(|component| {
                let built_in = std::ffi::CString::new(format!("mca_pmix_{component}_component"));
                let plugin =
                    backend.path.with_file_name(format!("openmpi/mca_pmix_{component}.so"));
                plugin.exists() || built_in.is_ok_and(|name| backend.symbol(&name).is_some())
            })
        }
        _ => true,
    }
}

/// Lets this rank's children tell that they are not ranks. Init may change what identifies the rank,
/// so this runs before and after it. Only the first time moves the environment, which the backend's
/// threads may be reading later.
pub fn mark_as_rank() {
    // SAFETY: this is part of MPI's init, in which every backend changes the environment too.
    unsafe { std::env::set_var(MARK, format!("{}:{}", std::process::id(), identity())) };
}

/// A rank's child would otherwise talk to the launcher in its parent's name, and hang or abort.
fn forget_job() {
    const OF_JOB: [&str; 18] = [
        "PMI_",
        "HYDI_",
        "HYDRA_BSTRAP_",
        "I_MPI_HYDRA_UUID",
        "I_MPI_PMI",
        "MPI_LOCAL",
        "PMIX_ID",
        "PMIX_NAMESPACE",
        "PMIX_RANK",
        "PMIX_SERVER_",
        "PMIX_DSTORE_",
        "PRTE_LAUNCHED",
        "OMPI_COMM_WORLD_",
        "OMPI_PARENT_PORT",
        "OMPI_MCA_ess",
        "OMPI_MCA_orte_",
        "OMPI_MCA_pmix",
        "SLURM_STEP",
    ];
    for (name, _) in std::env::vars_os() {
        if name.to_str().is_some_and(|name| OF_JOB.iter().any(|start| name.starts_with(start))) {
            // SAFETY: as in `mark_as_rank`.
            unsafe { std::env::remove_var(name) };
        }
    }
}
