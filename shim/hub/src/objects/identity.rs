//! Numbers on which a communicator's members agree without talking. Partitioned messages of all
//! communicators share the hidden one, and are told apart by these.
//!
//! A communicator is named by its parent and by how many the parent has had, which all members see
//! alike. One without a parent is named by its members, and by how many those have made.

use super::groups::{Members, world_ranks};
use crate::prelude::*;
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher, Hash};

#[derive(Clone, Copy)]
struct Identity {
    number: u64,
    children: u64,
}

static IDENTITIES: Lock<Map<Comm, Identity>> = Lock::new(map());
static MADE_BY_MEMBERS: Lock<Map<u64, u64>> = Lock::new(map());

pub fn hash(value: impl Hash) -> u64 {
    BuildHasherDefault::<DefaultHasher>::new().hash_one(value)
}

pub fn of(comm: Comm) -> Result<u64> {
    let known = IDENTITIES.lock().get(&comm).map(|identity| identity.number);
    known.or(comm.is_predefined().then_some(comm.0 as u64)).ok_or_else(|| {
        Error::new(MPI_ERR_UNSUPPORTED_OPERATION, "the communicator was made before MPI_Init")
    })
}

fn by_parent(parent: Comm) -> Option<u64> {
    let number = of(parent).ok()?;
    let mut all = IDENTITIES.lock();
    let parent = all.entry(parent).or_insert(Identity { number, children: 0 });
    parent.children += 1;
    Some(hash((parent.number, parent.children)))
}

fn by_members(comm: Comm) -> Result<u64> {
    let mut members = Vec::new();
    for group in [Members::local(comm)?, Members::peers(comm)?] {
        let ranks: Vec<_> = (0..output(|size| MPI.group_size(group.0, size))?).map(Rank).collect();
        members.extend(world_ranks(group.0, &ranks)?);
    }
    members.sort_unstable();
    let members = hash(members);
    Ok(hash((members, *MADE_BY_MEMBERS.lock().entry(members).and_modify(|n| *n += 1).or_default())))
}

/// Every member of `parent` calls this, even one that gets no new communicator.
pub fn note(new: Comm, parent: Option<Comm>) {
    if has(Function::PsendInit) || !has_world() {
        return;
    }
    let number = parent.and_then(by_parent);
    if !new.is_predefined() {
        let number = number.or_else(|| by_members(new).ok()).unwrap_or_default();
        IDENTITIES.lock().entry(new).or_insert(Identity { number, children: 0 });
    }
}

pub fn forget(comm: Comm) {
    IDENTITIES.lock().remove(&comm);
}
