//! Whether the backend joins the job that started this process. Under the wrong launcher most libraries
//! run each process as a world of one and report success.

use crate::launcher::{Launch, beside, identity, number};
use crate::settings::{self, MARK};
use crate::{Error, Library, Vendor, environment};
use std::ffi::CString;

impl Launch {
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
        Vendor::Openmpi if !offers_pmix && is_srun => {
            ["s1", "s2", "cray"].iter().any(|component| {
                let built_in = CString::new(format!("mca_pmix_{component}_component"));
                let plugin =
                    backend.path.with_file_name(format!("openmpi/mca_pmix_{component}.so"));
                plugin.exists() || built_in.is_ok_and(|name| backend.symbol(&name).is_some())
            })
        }
        _ => true,
    }
}

/// Lets this rank's children tell that they are not ranks. Init may change what identifies the rank,
/// so this runs before and after it.
pub fn mark_as_rank() {
    let start = format!("{MARK}=");
    let mark = CString::new(format!("{start}{}:{}", std::process::id(), identity()));
    environment::edit(|assignment| assignment.starts_with(start.as_bytes()), mark.ok());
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
    environment::edit(|it| OF_JOB.iter().any(|start| it.starts_with(start.as_bytes())), None);
}
