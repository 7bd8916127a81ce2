//! The communicators on which fill-ins talk, apart from all of the program's messages. Their errors
//! are returned, so that they can be raised on the program's object.

use super::keyvals::duplicate_bare;
use crate::prelude::*;
use std::ops::Range;
use std::sync::OnceLock;

/// How the tags of the hidden world are shared out.
pub const HEADER_TAG: Tag = Tag(0);
pub const GROUP_TAGS: Range<c_int> = 1..4096;
pub const LEADER_TAGS: Range<c_int> = 4096..8192;
pub const FIRST_DATA_TAG: c_int = 8192;

static WORLD: OnceLock<Comm> = OnceLock::new();

pub fn copy_of(comm: Comm) -> Result<Comm> {
    let copy = duplicate_bare(comm)?;
    MPI.comm_set_errhandler(copy, MPI_ERRORS_RETURN).map(|()| copy)
}

/// Runs at init, the only time at which all ranks are sure to take part.
pub fn prepare() -> Result {
    if !has(Function::SessionInit) || !has(Function::PsendInit) {
        let copy = copy_of(MPI_COMM_WORLD)?;
        WORLD.get_or_init(|| copy);
    }
    Ok(())
}

pub fn world() -> Result<Comm> {
    let missing =
        || Error::new(MPI_ERR_UNSUPPORTED_OPERATION, "on this backend it needs MPI_Init first");
    WORLD.get().copied().ok_or_else(missing)
}
