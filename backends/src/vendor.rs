//! How vendors are told apart: by what a library says, never by its name.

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
            _ => None,
        }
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
