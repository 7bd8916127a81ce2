//! Who is in a communicator.

use crate::prelude::*;

pub fn is_inter(comm: Comm) -> Result<bool> {
    Ok(output(|flag| MPI.comm_test_inter(comm, flag))? != 0)
}

pub fn rank_in(comm: Comm) -> Result<c_int> {
    output(|rank| MPI.comm_rank(comm, rank))
}

pub fn members(comm: Comm) -> Result<usize> {
    output(|size| MPI.comm_size(comm, size)).map(|size| size as usize)
}

/// For an argument that only one rank of the local group gives.
pub fn is_rank(root: Rank, comm: Comm) -> Result<bool> {
    Ok(rank_in(comm)? == root.0)
}

pub fn require_member(group: Group, rank: Rank) -> Result {
    let size = output(|size| MPI.group_size(group, size))?;
    match (0..size).contains(&rank.0) {
        true => Ok(()),
        false => Err(Error::new(MPI_ERR_RANK, format!("there is no rank {}", rank.0))),
    }
}

/// A group for as long as it is in scope.
pub struct Members(pub Group);

impl Members {
    pub fn local(comm: Comm) -> Result<Self> {
        output(|group| MPI.comm_group(comm, group)).map(Self)
    }

    /// Those whom the communicator's ranks name.
    pub fn peers(comm: Comm) -> Result<Self> {
        match is_inter(comm)? {
            true => output(|group| MPI.comm_remote_group(comm, group)).map(Self),
            false => Self::local(comm),
        }
    }
}

impl Drop for Members {
    fn drop(&mut self) {
        if !self.0.is_predefined() {
            let _ = MPI.group_free(&mut self.0);
        }
    }
}

/// The rank in `comm` of a member of `group`.
pub fn translate(group: Group, rank: Rank, comm: Comm) -> Result<Rank> {
    require_member(group, rank)?;
    let all = Members::local(comm)?;
    // SAFETY: both arrays have one element.
    match output(|found| unsafe { MPI.group_translate_ranks(group, 1, &rank, all.0, found) })? {
        Rank(MPI_UNDEFINED) => {
            let cause = "the backend lacks this, and the fill-in reaches only MPI_COMM_WORLD";
            Err(Error::new(MPI_ERR_UNSUPPORTED_OPERATION, cause))
        }
        found => Ok(found),
    }
}
