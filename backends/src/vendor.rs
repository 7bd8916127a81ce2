//! How vendors are told apart: by what a library says, never by its name.

use crate::settings::is_on;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Vendor {
    Mpich,
    Openmpi,
    Intel,
    Mvapich,
    Cray,
    Other,
}

impl Vendor {
    /// Finds the vendor in a version string, or in the read-only data that holds it.
    pub fn in_text(text: &[u8]) -> Self {
        // MPICH's descendants also mention MPICH.
        let marks = [
            ("Intel(R) MPI Library", Self::Intel),
            ("MVAPICH", Self::Mvapich),
            ("CRAY MPICH", Self::Cray),
            ("MPICH Version", Self::Mpich),
            ("Open MPI v", Self::Openmpi),
        ];
        let occurs = |mark: &str| memchr::memmem::find(text, mark.as_bytes()).is_some();
        marks.into_iter().find(|(mark, _)| occurs(mark)).map_or(Self::Other, |(_, vendor)| vendor)
    }

    /// The vendor that a user means by this word.
    pub fn by_name(name: &str) -> Option<Self> {
        match name.to_lowercase().replace([' ', '-', '_'], "").as_str() {
            "mpich" => Some(Self::Mpich),
            "openmpi" | "ompi" => Some(Self::Openmpi),
            "intel" | "intelmpi" | "impi" => Some(Self::Intel),
            "mvapich" | "mvapich2" => Some(Self::Mvapich),
            "cray" | "craympich" => Some(Self::Cray),
            _ => None,
        }
    }

    /// The values of `srun --mpi` with which its library can start, the best first.
    pub fn slurm_protocols(self, has_pmix: bool) -> &'static [&'static str] {
        match self {
            Self::Cray => &["cray_shasta", "pmi2"],
            Self::Openmpi => &["pmix"],
            _ if has_pmix => &["pmix", "pmi2"],
            _ => &["pmi2"],
        }
    }

    /// The variable with which a user turns its GPU support on.
    pub fn gpu_switch(self) -> Option<&'static str> {
        match self {
            Self::Cray => Some("MPICH_GPU_SUPPORT_ENABLED"),
            Self::Intel => Some("I_MPI_OFFLOAD"),
            Self::Mvapich => Some("MVP_ENABLE_GPU"),
            _ => None,
        }
    }

    pub fn is_asked_for_gpus(self) -> bool {
        // Some take a level.
        self.gpu_switch().is_some_and(|it| is_on(it).unwrap_or(true))
    }

    pub fn title(self) -> &'static str {
        match self {
            Self::Mpich => "MPICH",
            Self::Openmpi => "Open MPI",
            Self::Intel => "Intel MPI",
            Self::Mvapich => "MVAPICH",
            Self::Cray => "Cray MPICH",
            Self::Other => "MPI",
        }
    }
}
