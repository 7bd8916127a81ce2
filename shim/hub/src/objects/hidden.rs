//! Communicators that the program does not know of. Their errors are returned, so that they can be raised
//! on the program's object.

use super::groups::{Members, is_inter};
use super::keyvals::duplicate_bare;
use crate::prelude::*;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

/// Every backend has this many tags.
pub const SURE_TAGS: c_int = 32767;

pub fn quiet(comm: Comm) -> Result<Comm> {
    MPI.comm_set_errhandler(comm, MPI_ERRORS_RETURN).map(|()| comm)
}

pub fn copy_of(comm: Comm) -> Result<Comm> {
    quiet(duplicate_bare(comm)?)
}

/// For calls within this process, which other threads may make at the same time.
fn fresh_tag() -> Tag {
    static USED: AtomicU32 = AtomicU32::new(0);
    Tag(USED.fetch_add(1, Relaxed) as c_int & SURE_TAGS)
}

/// A new one with the same members. Unlike a duplication, this is no collective of `comm`.
pub fn with_members_of(comm: Comm, tag: Tag) -> Result<Comm> {
    let group = Members::local(comm)?;
    quiet(output(|new| MPI.comm_create_group(comm, group.0, tag, new))?)
}

pub fn alone() -> Result<Comm> {
    with_members_of(MPI_COMM_SELF, fresh_tag())
}

/// The largest of the numbers that the members give, on both sides of an intercommunicator.
pub fn agree_on_largest(comm: Comm, own: i64) -> Result<i64> {
    let step = |own: i64| {
        let mut theirs = 0;
        let [from, to] = [(&raw const own).addr(), (&raw mut theirs).addr()].map(CollectiveBuffer);
        // SAFETY: each buffer holds one number.
        unsafe { MPI.allreduce(from, to, 1, MPI_INT64_T, MPI_MAX, comm)? };
        Ok(own.max(theirs))
    };
    if is_inter(comm)? { step(step(own)?) } else { step(own) }
}

/// Typed data anywhere, which only the backend may touch.
#[derive(Clone, Copy)]
pub struct Data {
    pub start: *mut c_void,
    pub count: Count,
    pub datatype: Datatype,
}

/// Where the count fits, these spare a backend without large counts the way through that fill-in.
impl Data {
    #[inline]
    pub unsafe fn send(self, peer: Rank, tag: Tag, comm: Comm) -> Result<Request> {
        output(|new| match c_int::fitted(self.count) {
            Some(count) => MPI.isend(self.start, count, self.datatype, peer, tag, comm, new),
            None => MPI.isend_c(self.start, self.count, self.datatype, peer, tag, comm, new),
        })
    }

    #[inline]
    pub unsafe fn receive(self, peer: Rank, tag: Tag, comm: Comm) -> Result<Request> {
        output(|new| match c_int::fitted(self.count) {
            Some(count) => MPI.irecv(self.start, count, self.datatype, peer, tag, comm, new),
            None => MPI.irecv_c(self.start, self.count, self.datatype, peer, tag, comm, new),
        })
    }
}

/// Copies by a message to ourselves.
pub unsafe fn copy(from: Data, to: Data) -> Result {
    static COMM: OnceLock<Comm> = OnceLock::new();
    if COMM.get().is_none()
        && let Err(mut spare) = COMM.set(alone()?)
    {
        MPI.comm_free(&mut spare)?;
    }
    let (comm, rank, tag) = (*COMM.wait(), Rank(0), fresh_tag());
    let exchange = || {
        let mut receive = to.receive(rank, tag, comm)?;
        MPI.send_c(from.start, from.count, from.datatype, rank, tag, comm)?;
        MPI.wait(&mut receive, null_mut())
    };
    exchange().map_err(Error::unseen)
}
