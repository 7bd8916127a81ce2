//! Which launcher starts a backend's ranks.

use anyhow::{Result, bail};
use anympi_backends::launcher::{self, Style};
use anympi_backends::search::Choice;
use anympi_backends::{Vendor, settings};
use std::path::PathBuf;

/// Launchers that take the same options.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Kind {
    Hydra,
    Intel,
    OpenMpi4,
    OpenMpi5,
    Slurm,
    Flux,
    /// Cray's `mpiexec` under PBS.
    Pals,
}

impl Kind {
    pub fn title(self) -> &'static str {
        match self {
            Self::Hydra => "MPICH's launcher",
            Self::Intel => "Intel MPI's launcher",
            Self::OpenMpi4 => "Open MPI 4's launcher",
            Self::OpenMpi5 => "Open MPI 5's launcher",
            Self::Slurm => "srun",
            Self::Flux => "flux run",
            Self::Pals => "the site's mpiexec",
        }
    }

    pub fn is_open_mpi(self) -> bool {
        matches!(self, Self::OpenMpi4 | Self::OpenMpi5)
    }

    pub fn is_schedulers(self) -> bool {
        matches!(self, Self::Slurm | Self::Flux | Self::Pals)
    }
}

pub struct Launcher {
    pub kind: Kind,
    pub path: PathBuf,
    /// The value of srun's `--mpi` that the backend needs, where that is known.
    pub protocol: Option<&'static str>,
}

impl Launcher {
    pub fn of(backend: &Choice) -> Result<Self> {
        let library = backend.inspect()?;
        let vendor = library.vendor();
        let has_orte = || library.needed().iter().any(|it| it.to_string_lossy().contains("-rte."));
        if let Some(path) = launcher::beside(&backend.path, vendor) {
            let kind = match (vendor, Style::of_vendor(vendor)) {
                (Vendor::Intel, _) => Kind::Intel,
                (_, Some(Style::OpenMpi)) if has_orte() => Kind::OpenMpi4,
                (_, Some(Style::OpenMpi)) => Kind::OpenMpi5,
                _ => Kind::Hydra,
            };
            return Ok(Self { kind, path, protocol: None });
        }
        let Some((kind, path)) = schedulers() else {
            bail!(
                "found no mpiexec beside {}, and no srun, flux or site's mpiexec on PATH. Leave out \
                 -n, and start anympi with a launcher",
                backend.path.display()
            );
        };
        let protocol = match vendor {
            Vendor::Cray | Vendor::Other => None,
            Vendor::Openmpi => Some("pmix"),
            _ if library.imports().any(|it| it == b"PMIx_Init") => Some("pmix"),
            _ => Some("pmi2"),
        };
        Ok(Self { kind, path, protocol })
    }
}

/// The launcher of the scheduler whose job this is, or else any that is installed.
fn schedulers() -> Option<(Kind, PathBuf)> {
    // Flux may run inside a job of Slurm's.
    let known = [
        (Kind::Flux, "flux", "FLUX_URI"),
        (Kind::Slurm, "srun", "SLURM_JOB_ID"),
        (Kind::Pals, "mpiexec", "PBS_JOBID"),
    ];
    let ours = crate::tree::libraries().ok()?;
    let is_sites = |path: &PathBuf| {
        path.canonicalize()
            .is_ok_and(|real| !real.starts_with(&ours) && launcher::style_of(&real).is_none())
    };
    let installed = known.into_iter().filter_map(|(kind, name, variable)| {
        let is_in_job = settings::value(variable).is_some();
        let path = crate::program::on_path(name).find(is_sites)?;
        let is_usable = match kind {
            Kind::Pals => false,
            // A distribution's MPI packages bring srun to machines that have no Slurm.
            Kind::Slurm => !path.starts_with("/usr/bin") || crate::scheduler::is_slurm_set_up(),
            _ => true,
        };
        (is_in_job || is_usable).then_some((!is_in_job, kind, path))
    });
    installed.min_by_key(|(is_outside, ..)| *is_outside).map(|(_, kind, path)| (kind, path))
}
