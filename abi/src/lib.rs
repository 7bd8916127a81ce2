//! The three ABIs, each described once for use as front and as backend. The standard ABI is the
//! canonical one: the types and `MPI_` constants here are its own.

mod constants;
mod description;
mod hint;
mod status;
#[macro_use]
mod types;

pub use constants::{Flags, Pair, Pairs};
pub use description::{Description, InfoLimits, Named, Source, StatusLayout};
pub use hint::cold_path;
pub use status::{MpichStatus, OpenMpiStatus, Payload, Status, StatusFields};
pub use types::*;

use std::ffi::c_int;

include!(concat!(env!("OUT_DIR"), "/descriptions.rs"));

/// An ABI as a type, for code that is compiled once for each.
pub trait Abi: 'static {
    const DESCRIPTION: &'static Description;
    const IS_STANDARD: bool = Self::DESCRIPTION.is_standard;
    /// Whether completing several requests sets `MPI_ERROR` on success too. The standard forbids
    /// that, but the vendors' `MPI_Waitall` does it, and programs rely on it.
    const CLEARS_STATUS_ERRORS: bool = !Self::IS_STANDARD;
    /// Whether its libraries fill all of the status of a message or request that completes. Probes and
    /// file calls leave parts alone.
    const WRITES_WHOLE_STATUS: bool = false;
    /// Every handle but `MPI_File`, which is a pointer in every C ABI.
    type Handle: Word;
    type File: Word;
    type Status: StatusFields;
}

pub struct Standard;
pub struct Mpich;
pub struct OpenMpi;

impl Abi for Standard {
    const DESCRIPTION: &'static Description = &STANDARD;
    type Handle = usize;
    type File = usize;
    type Status = Status;
}

impl Abi for Mpich {
    const DESCRIPTION: &'static Description = &MPICH;
    type Handle = u32;
    type File = usize;
    type Status = MpichStatus;
}

impl Abi for OpenMpi {
    const DESCRIPTION: &'static Description = &OPENMPI;
    const WRITES_WHOLE_STATUS: bool = true;
    type Handle = usize;
    type File = usize;
    type Status = OpenMpiStatus;
}

const _: () = assert!(size_of::<<Standard as Abi>::Handle>() == STANDARD.handle_bytes);
const _: () = assert!(size_of::<<Mpich as Abi>::Handle>() == MPICH.handle_bytes);
const _: () = assert!(size_of::<<OpenMpi as Abi>::Handle>() == OPENMPI.handle_bytes);
