//! Why no backend could be used. Each message says what was tried and what to do next.

use std::path::PathBuf;

const ADVICE: &str = "Set ANYMPI_BACKEND to an MPI library file, to its installation prefix, or \
                      to one of mpich, openmpi, intel, mvapich, cray.";

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("cannot use {} ({chosen}): {problem}. {ADVICE}", path.display())]
    Unusable { path: PathBuf, chosen: String, problem: Problem },
    #[error("found no {wanted}. Tried: {}. {ADVICE}", tried.join("; "))]
    NotFound { wanted: String, tried: Vec<String> },
    #[error("cannot load {} from ANYMPI_PRELOAD: {reason}", path.display())]
    Preload { path: PathBuf, reason: String },
    #[error(
        "MPICH_GPU_SUPPORT_ENABLED asks for Cray's GPU transport, but none can be loaded. Tried: {}. \
         Load the GPU's modules, name the libmpi_gtl file in ANYMPI_PRELOAD, or unset the variable.",
        tried.join("; ")
    )]
    NoTransport { tried: Vec<String> },
    #[error("{variable} is \"{value}\", but must be {expected}")]
    Setting { variable: &'static str, value: String, expected: &'static str },
    #[error("{0}")]
    TwoAbis(anympi_linkage::TwoAbis<String>),
    #[error(
        "the program calls {0}, but is not linked to a Fortran library of MPI. Link it again, with anympi-fort"
    )]
    UnboundFortran(String),
    #[error("wrong launcher: {0}")]
    WrongLauncher(String),
}

#[derive(Debug, thiserror::Error)]
pub enum Problem {
    #[error("it does not exist")]
    Missing,
    #[error("it cannot be read: {0}")]
    Unreadable(std::io::Error),
    #[error("it is not an ELF file")]
    NotElf,
    #[error("it is a damaged ELF file: {0}")]
    Damaged(#[from] object::Error),
    #[error("it is built for another processor")]
    OtherProcessor,
    #[error("it is one of anympi's own fronts, not a real MPI library")]
    OwnFront,
    #[error("the dynamic loader refuses it: {0}")]
    Refused(String),
    #[error("it is not an MPI library: it has no MPI_Init")]
    NotMpi,
    #[error(
        "its ABI is unknown: it is neither MPICH's, nor Open MPI's, nor version 1 of the standard ABI"
    )]
    UnknownAbi,
    #[error(
        "it has MPICH 4.3's draft of the standard ABI, which is incompatible; its libmpi.so.12 will do"
    )]
    DraftAbi,
    #[error(
        "a preloaded tool has got another MPI library, since ANYMPI_BACKEND named that at the start"
    )]
    NotOfTools,
    #[error("its references to MPI cannot be redirected: {0}")]
    Rebind(std::io::Error),
}
