//! Who is in a communicator.

use crate::prelude::*;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

pub fn is_inter(comm: Comm) -> Result<bool> {
    Ok(output(|flag| MPI.comm_test_inter(comm, flag))? != 0)
}

pub fn rank_in(comm: Comm) -> Result<c_int> {
    output(|rank| MPI.comm_rank(comm, rank))
}

pub fn members(comm: Comm) -> Result<usize> {
    output(|size| MPI.comm_size(comm, size)).map(|size| size as usize)
}

/// A few communicators, each below the number of its peers. Asking the backend takes two calls.
static RECENT_PEERS: [AtomicUsize; 16] = [const { AtomicUsize::new(0) }; _];
const COMM_BITS: u32 = 48;

fn recent_peers(comm: Comm) -> &'static AtomicUsize {
    &RECENT_PEERS[(comm.0 as u32).wrapping_mul(0x9e37_79b1) as usize >> 28]
}

/// How many processes the communicator's ranks name.
#[inline(always)]
pub fn peers(comm: Comm) -> Result<usize> {
    #[cold]
    fn ask(comm: Comm) -> Result<usize> {
        let peers = match is_inter(comm)? {
            true => output(|size| MPI.comm_remote_size(comm, size))? as usize,
            false => members(comm)?,
        };
        if comm.0 >> COMM_BITS == 0 && peers >> (usize::BITS - COMM_BITS) == 0 {
            recent_peers(comm).store(peers << COMM_BITS | comm.0, Relaxed);
        }
        Ok(peers)
    }
    let recent = recent_peers(comm).load(Relaxed);
    if recent % (1 << COMM_BITS) == comm.0 { Ok(recent >> COMM_BITS) } else { ask(comm) }
}

/// For a new communicator, whose handle another may have had.
pub fn forget_peers(new: Comm) {
    recent_peers(new).store(0, Relaxed);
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
