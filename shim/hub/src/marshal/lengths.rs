//! The lengths of arrays, and which arguments are significant. The spec names these functions.

use crate::objects::groups::is_inter;
use crate::objects::topologies::degrees;
use crate::prelude::*;

pub use crate::objects::groups::{is_rank, members, peers};

/// A negative length is for the backend to refuse.
#[inline(always)]
pub fn length(count: impl Number) -> usize {
    count.wide().max(0) as usize
}

pub fn sources(comm: Comm) -> Result<usize> {
    Ok(degrees(comm)?[0])
}

pub fn destinations(comm: Comm) -> Result<usize> {
    Ok(degrees(comm)?[1])
}

pub unsafe fn total(count: c_int, lengths: *const c_int) -> Result<usize> {
    let lengths = arguments::slice(lengths, count, "an array of counts")?;
    Ok(lengths.iter().copied().map(length).sum())
}

pub unsafe fn capacity(count: *const c_int) -> Result<usize> {
    Ok(count.as_ref().copied().map_or(0, length))
}

pub fn at_root(root: Rank, comm: Comm) -> Result<bool> {
    if is_inter(comm)? { Ok(root == MPI_ROOT) } else { is_rank(root, comm) }
}

/// For the buffer of a rank that exchanges data with the root.
pub fn at_leaf(buffer: CollectiveBuffer, root: Rank) -> Result<bool> {
    Ok(buffer != MPI_IN_PLACE && root.0 >= 0)
}

pub fn takes_part(root: Rank) -> Result<bool> {
    Ok(root != MPI_PROC_NULL)
}

/// False in the root's group of an intercommunicator.
#[inline(always)]
pub fn contributes(root: Rank) -> Result<bool> {
    Ok(root.0 >= 0)
}

pub fn not_in_place(buffer: CollectiveBuffer) -> Result<bool> {
    Ok(buffer != MPI_IN_PLACE)
}

pub fn has_operand(op: Op) -> Result<bool> {
    Ok(op != MPI_NO_OP)
}
