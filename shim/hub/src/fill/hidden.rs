//! The communicators on which fill-ins talk, apart from all of the program's messages. Their errors
//! are returned, so that they can be raised on the program's object.

use crate::argument::output;
use crate::prelude::*;
use crate::served::keyvals::duplicate_bare;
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
    BACKEND.comm_set_errhandler(copy, MPI_ERRORS_RETURN).map(|()| copy)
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

/// A group for as long as it is in scope.
pub struct Members(pub Group);

impl Members {
    pub fn local(comm: Comm) -> Result<Self> {
        output(|group| BACKEND.comm_group(comm, group)).map(Self)
    }

    /// Those whom the communicator's ranks name.
    pub fn peers(comm: Comm) -> Result<Self> {
        match crate::shape::is_inter(comm)? {
            true => output(|group| BACKEND.comm_remote_group(comm, group)).map(Self),
            false => Self::local(comm),
        }
    }
}

impl Drop for Members {
    fn drop(&mut self) {
        let _ = BACKEND.group_free(&mut self.0);
    }
}

/// A process of another job gets `MPI_UNDEFINED`.
pub fn world_ranks(group: Group, ranks: &[Rank]) -> Result<Vec<Rank>> {
    let (world, mut found) = (Members::local(MPI_COMM_WORLD)?, ranks.to_vec());
    // SAFETY: both arrays have this length.
    unsafe {
        let length = ranks.len() as c_int;
        BACKEND.group_translate_ranks(
            group,
            length,
            ranks.as_ptr(),
            world.0,
            found.as_mut_ptr(),
        )?;
    }
    Ok(found)
}

pub fn world_rank(group: Group, rank: Rank) -> Result<Rank> {
    crate::argument::require_member(group, rank)?;
    match world_ranks(group, &[rank])?[0] {
        Rank(MPI_UNDEFINED) => {
            let cause = "the backend lacks this, and the fill-in reaches only MPI_COMM_WORLD";
            Err(Error::new(MPI_ERR_UNSUPPORTED_OPERATION, cause))
        }
        found => Ok(found),
    }
}
