//! Whether the backend joins the job that started this process. Under the wrong launcher most libraries
//! run each process as a world of one and report success.

use crate::launcher::{Launch, beside, identity};
use crate::launchers::{SLURM_MARK, Standing, Style, told};
use crate::settings::{self, MARK};
use crate::{Error, Library, Quirk, Vendor, environment, rebind};
use std::ffi::CString;

pub const ALLOW_SINGLETONS: &str = "ANYMPI_ALLOW_SINGLETONS";

/// Lasts while the backend starts.
pub struct Joining {
    /// Only if a world of one would be wrong.
    required: Option<Launch>,
    /// What was hidden from the backend, so that it would start alone.
    hidden: Vec<CString>,
}

impl Joining {
    /// Runs before the backend's init, in which some libraries would abort or hang.
    pub fn begin(backend: &Library) -> Result<Self, Error> {
        let may_be_alone = settings::is_on(ALLOW_SINGLETONS)?;
        let mut joining = Self { required: None, hidden: Vec::new() };
        if let Some(launch) = Launch::detect() {
            let is_required = launch.standing == Standing::Rank && !may_be_alone;
            match launch.standing {
                Standing::Alone => drop(forget_job()),
                _ if launch.may_be_joined_by(backend) => {}
                _ if is_required => return Err(launch.mismatch(backend, "cannot join its job")),
                _ => joining.hidden = forget_job(),
            }
            joining.required = is_required.then_some(launch);
        }
        mark_as_rank();
        rebind::watch_loader();
        Ok(joining)
    }

    pub fn end(self, backend: &Library, world_size: u32) -> Result<(), Error> {
        if let Some(launch) = self.required.filter(|launch| launch.size > 1 && world_size == 1) {
            return Err(launch.mismatch(backend, "runs each as a world of 1"));
        }
        // The tasks of a farm find their work by these.
        for assignment in self.hidden {
            let name = assignment.as_bytes().split_inclusive(|&byte| byte == b'=').next();
            if let Some(name) = name.filter(|it| {
                it.ends_with(b"_RANK=") || it.ends_with(b"_SIZE=") || it.starts_with(b"SLURM_")
            }) {
                environment::edit(|other| other.starts_with(name), [assignment.clone()]);
            }
        }
        mark_as_rank();
        Ok(())
    }
}

impl Launch {
    /// False only where the backend is known to fail on the protocol that the launcher offers.
    fn may_be_joined_by(&self, backend: &Library) -> bool {
        if let Some(style) = self.style {
            return style.starts(backend.vendor, backend.has_pmix());
        }
        let offers_pmix = told("PMIX_RANK").is_some();
        let is_srun = self.launcher.mark == SLURM_MARK;
        match backend.vendor {
            // Before 5.0, it could be built with components for the older protocols.
            Vendor::Openmpi if is_srun && !offers_pmix => {
                ["s1", "s2", "cray"].iter().any(|component| {
                    let built_in = CString::new(format!("mca_pmix_{component}_component"));
                    let plugin =
                        backend.path.with_file_name(format!("openmpi/mca_pmix_{component}.so"));
                    plugin.exists() || built_in.is_ok_and(|name| backend.symbol(&name).is_some())
                })
            }
            _ if offers_pmix && told("PMI_FD").is_none() && !backend.has_pmix() => {
                // Slurm's PMI-1 library needs nothing from the plugin that srun was given.
                backend.symbol(c"PMI_Init").is_some() || !backend.quirks.has(Quirk::AbortsUnderPmix)
            }
            _ => true,
        }
    }

    fn mismatch(&self, backend: &Library, effect: &str) -> Error {
        let program = self.program.as_ref().map(|program| format!(" ({})", program.display()));
        Error::WrongLauncher(format!(
            "the ranks were started by {}{}, but the backend {backend} {effect}. {} If each process \
             is meant to be a world of its own, set {ALLOW_SINGLETONS}=1.",
            self.launcher.title,
            program.unwrap_or_default(),
            self.advice(backend),
        ))
    }

    fn advice(&self, backend: &Library) -> String {
        let (own, size) = (Style::of_vendor(backend.vendor), self.size);
        if own == Some(Style::Hydra) && self.style == own && backend.has_pmix() {
            return format!(
                "It is built for PMIx, which its own launcher does not speak. Set ANYMPI_BACKEND={} \
                 and start the program with Open MPI's mpiexec or with srun --mpi=pmix, or take \
                 another MPI, as in: anympi run --mpi openmpi -n {size} PROGRAM.",
                backend.path.display()
            );
        }
        if self.launcher.mark == SLURM_MARK {
            let protocol = backend.vendor.slurm_protocols(backend.has_pmix())[0];
            return format!(
                "Give srun --mpi={protocol}, or start the program with anympi run -n {size}."
            );
        }
        let fitting = beside(&backend.path, backend.vendor).map(|path| path.display().to_string());
        let fitting = fitting.unwrap_or(format!("{}'s own launcher", backend.vendor.title()));
        format!(
            "Start the program with {fitting}, or set ANYMPI_BACKEND to the launcher's own MPI."
        )
    }
}

/// Lets this rank's children tell that they are not ranks. Init may change what identifies the rank,
/// so this runs before and after it.
fn mark_as_rank() {
    let start = format!("{MARK}=");
    let mark = CString::new(format!("{start}{}:{}", std::process::id(), identity()));
    environment::edit(|assignment| assignment.starts_with(start.as_bytes()), mark);
}

/// A rank's child would otherwise talk to the launcher in its parent's name, and hang or abort. Gives
/// the assignments that it has dropped.
fn forget_job() -> Vec<CString> {
    const OF_JOB: [&str; 19] = [
        "PMI_",
        "HYDI_",
        "HYDRA_BSTRAP_",
        "I_MPI_HYDRA_UUID",
        "I_MPI_PMI",
        "MPI_LOCAL",
        "PMIX_ID",
        "PMIX_NAMESPACE",
        "PMIX_RANK",
        "PMIX_VERSION",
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
    environment::edit(|it| OF_JOB.iter().any(|start| it.starts_with(start.as_bytes())), None)
}
