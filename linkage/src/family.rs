//! Families are told apart by what a library exports, never by its name.

use core::ffi::CStr;
use core::fmt;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Family {
    Standard,
    Mpich,
    Openmpi,
}

impl Family {
    pub const ALL: [Self; 3] = [Self::Standard, Self::Mpich, Self::Openmpi];

    /// The vendors' classic libraries have `MPI_Abi_get_version` too, so it is asked last. Open MPI 6 has
    /// its handles in `libopen_mpi`, which its `libmpi_abi` links as well.
    pub fn by_exports(exports: impl Fn(&str) -> bool) -> Option<Self> {
        let marks = [
            ("ompi_mpi_comm_world", Self::Openmpi),
            ("OMPI_C_MPI_COMM_DUP_FN", Self::Openmpi),
            ("MPIR_Dup_fn", Self::Mpich),
            ("MPI_Abi_get_version", Self::Standard),
        ];
        marks.into_iter().find(|(symbol, _)| exports(symbol)).map(|(_, family)| family)
    }

    /// The family that a user means by this word.
    pub fn by_name(word: &[u8]) -> Option<Self> {
        let is_word = |name: &&str| word.eq_ignore_ascii_case(name.as_bytes());
        Self::ALL.into_iter().find(|it| is_word(&it.name()) || it.other_names().iter().any(is_word))
    }

    pub fn other_names(self) -> &'static [&'static str] {
        match self {
            Self::Standard => &[],
            Self::Mpich => &["intel"],
            Self::Openmpi => &["ompi", "open-mpi"],
        }
    }

    pub const fn c_name(self) -> &'static CStr {
        match self {
            Self::Standard => c"standard",
            Self::Mpich => c"mpich",
            Self::Openmpi => c"openmpi",
        }
    }

    pub fn name(self) -> &'static str {
        self.c_name().to_str().unwrap_or_default()
    }

    /// What this family's front exports, and no real MPI.
    pub const fn front_mark(self) -> &'static str {
        match self {
            Self::Standard => "anympi_front_standard",
            Self::Mpich => "anympi_front_mpich",
            Self::Openmpi => "anympi_front_openmpi",
        }
    }

    pub fn of_front(exports: impl Fn(&str) -> bool) -> Option<Self> {
        Self::ALL.into_iter().find(|family| exports(family.front_mark()))
    }

    /// The family of a vendor's library. Profiling tools only import `PMPI_Init`.
    pub fn of_real_mpi(exports: impl Fn(&str) -> bool) -> Option<Self> {
        let is_real = exports("PMPI_Init") && Self::of_front(&exports).is_none();
        is_real.then(|| Self::by_exports(exports)).flatten()
    }
}

/// All MPI libraries use the same names, so one part of such a program would get the other's ABI.
#[derive(Debug)]
pub struct TwoAbis<Library> {
    pub first: Family,
    pub second: Family,
    pub library: Library,
}

impl<Library: fmt::Display> fmt::Display for TwoAbis<Library> {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let (first, second, library) = (self.first.name(), self.second.name(), &self.library);
        write!(
            out,
            "this process holds two MPI ABIs: {first}, and {second} in {library}. Build all of the \
             program's parts against one MPI."
        )
    }
}
