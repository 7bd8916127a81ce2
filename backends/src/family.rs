//! How families and vendors are told apart: by what a library exports and says, never by its name.

use std::ffi::CStr;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Family {
    Mpich,
    OpenMpi,
    Standard,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Vendor {
    Mpich,
    OpenMpi,
    Intel,
    Mvapich,
    Cray,
    Other,
}

impl Family {
    /// What libraries are usually called. The standard ABI comes last, because the vendors' own
    /// have faults that their classic libraries lack.
    pub(crate) const FILE_NAMES: [&str; 7] = [
        "libmpi.so.40",
        "libmpi.so.12",
        "libmpich.so.12",
        "libmpi_cray.so.12",
        "libmpi.so.0",
        "libmpi.so",
        "libmpi_abi.so.1",
    ];

    /// The vendors' classic libraries have `MPI_Abi_get_version` too, so it is asked last.
    pub fn by_exports(exports: impl Fn(&str) -> bool) -> Option<Self> {
        let marks = [
            ("ompi_mpi_comm_world", Self::OpenMpi),
            ("MPIR_Dup_fn", Self::Mpich),
            ("MPI_Abi_get_version", Self::Standard),
        ];
        marks.into_iter().find(|(symbol, _)| exports(symbol)).map(|(_, family)| family)
    }

    pub const fn c_name(self) -> &'static CStr {
        match self {
            Self::Mpich => c"mpich",
            Self::OpenMpi => c"openmpi",
            Self::Standard => c"standard",
        }
    }

    pub fn name(self) -> &'static str {
        self.c_name().to_str().unwrap_or_default()
    }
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
            ("Open MPI v", Self::OpenMpi),
        ];
        let occurs = |mark: &str| memchr::memmem::find(text, mark.as_bytes()).is_some();
        marks.into_iter().find(|(mark, _)| occurs(mark)).map_or(Self::Other, |(_, vendor)| vendor)
    }

    /// The vendor that a user means by this word.
    pub fn by_name(name: &str) -> Option<Self> {
        match name.to_lowercase().replace([' ', '-', '_'], "").as_str() {
            "mpich" => Some(Self::Mpich),
            "openmpi" | "ompi" => Some(Self::OpenMpi),
            "intel" | "intelmpi" | "impi" => Some(Self::Intel),
            "mvapich" | "mvapich2" => Some(Self::Mvapich),
            _ => None,
        }
    }

    pub fn title(self) -> &'static str {
        match self {
            Self::Mpich => "MPICH",
            Self::OpenMpi => "Open MPI",
            Self::Intel => "Intel MPI",
            Self::Mvapich => "MVAPICH",
            Self::Cray => "Cray MPICH",
            Self::Other => "MPI",
        }
    }
}
