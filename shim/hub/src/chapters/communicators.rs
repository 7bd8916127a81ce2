//! Making and freeing communicators.

use super::point_to_point::buffered;
use crate::errors::handlers::{self, for_backend};
use crate::objects::groups::{Members, is_rank, require_member, world_rank};
use crate::objects::infos::{self, Entries};
use crate::objects::operations::Until;
use crate::objects::{hidden, identity, references, requests, sessions};
use crate::prelude::*;
use std::ops::Range;

fn forget(comm: Comm) -> Result {
    if !comm.is_predefined() {
        buffered::forget(comm)?;
        identity::forget(comm);
    }
    Ok(())
}

pub fn comm_free(comm: &mut Comm) -> Result {
    references::release(comm, |comm| forget(*comm).and_then(|()| MPI.comm_free(comm)))
}

pub fn comm_disconnect(comm: &mut Comm) -> Result {
    references::release(comm, |comm| forget(*comm).and_then(|()| MPI.comm_disconnect(comm)))
}

/// The one call that writes to an info object that it is given: it names the resource that it has split by.
fn split_unguided(
    front: &'static Front,
    comm: Comm,
    key: c_int,
    hints: Info,
    new: &mut Comm,
) -> Result {
    let copy = infos::copy_to_backend(hints, false)?;
    let split = MPI.comm_split_type(comm, MPI_COMM_TYPE_HW_UNGUIDED, key, copy, new);
    let answer = infos::take_from_backend(copy);
    let mut entries = infos::read(answer, infos::Entries::clone)?;
    infos::keep_what_fits(&mut entries, front.abi);
    infos::change(hints, |given| given.extend(entries)).and(infos::free(answer)).and(split)
}

/// A backend from before the guided splits knows of two resources: a node's memory, and processes.
pub fn comm_split_type(
    front: &'static Front,
    comm: Comm,
    split: SplitType,
    key: c_int,
    hints: Info,
    new: &mut Comm,
) -> Result {
    let is_known = match split {
        MPI_COMM_TYPE_HW_GUIDED | MPI_COMM_TYPE_HW_UNGUIDED => {
            !has_quirk(Quirk::LacksHardwareSplits)
        }
        MPI_COMM_TYPE_RESOURCE_GUIDED => !has_quirk(Quirk::LacksResourceSplit),
        _ => true,
    };
    if is_known && split == MPI_COMM_TYPE_HW_UNGUIDED && hints.is_emulated() {
        return split_unguided(front, comm, key, hints, new);
    }
    if is_known {
        return MPI.comm_split_type(comm, split, key, hints, new);
    }
    let resource = infos::hint(hints, c"mpi_hw_resource_type")?;
    let set =
        infos::hint(hints, c"mpi_pset_name")?.filter(|_| split == MPI_COMM_TYPE_RESOURCE_GUIDED);
    let split = match (resource.as_deref(), set.as_deref()) {
        _ if split == MPI_COMM_TYPE_HW_UNGUIDED => SplitType(MPI_UNDEFINED),
        (Some(resource), _) if resource == c"mpi_shared_memory" => MPI_COMM_TYPE_SHARED,
        (Some(_), _) if !has_quirk(Quirk::LacksHardwareSplits) => MPI_COMM_TYPE_HW_GUIDED,
        (_, Some(set)) if set == c"mpi://WORLD" => return MPI.comm_split(comm, 0, key, new),
        (_, Some(set)) if set == c"mpi://SELF" => {
            let rank = output(|rank| MPI.comm_rank(comm, rank))?;
            return MPI.comm_split(comm, rank, key, new);
        }
        _ => SplitType(MPI_UNDEFINED),
    };
    MPI.comm_split_type(comm, split, key, hints, new)
}

pub fn comm_create_from_group(
    group: Group,
    tag: &CStr,
    hints: Info,
    errhandler: Errhandler,
    new: &mut Comm,
) -> Result {
    let errhandler = for_backend(HandleKind::Comm, errhandler)?;
    MPI.comm_create_from_group(group, &shortened(tag), hints, errhandler, new)
}

pub fn intercomm_create_from_groups(
    local: Group,
    local_leader: Rank,
    remote: Group,
    remote_leader: Rank,
    tag: &CStr,
    hints: Info,
    errhandler: Errhandler,
    new: &mut Comm,
) -> Result {
    // MPICH would read past the end of the group.
    let are_made = !local.is_predefined() && !remote.is_predefined();
    if are_made && output(|rank| MPI.group_rank(local, rank))? == local_leader.0 {
        require_member(remote, remote_leader)?;
    }
    let (tag, errhandler) = (shortened(tag), for_backend(HandleKind::Comm, errhandler)?);
    MPI.intercomm_create_from_groups(
        local,
        local_leader,
        remote,
        remote_leader,
        &tag,
        hints,
        errhandler,
        new,
    )
}

/// A string tag that is longer than the backend's limit is replaced by its hash.
fn shortened(tag: &CStr) -> CString {
    if tag.count_bytes() < backend().abi().limits.max_stringtag_len {
        return tag.into();
    }
    CString::new(format!("anympi-{:x}", identity::hash(tag))).unwrap_or_default()
}

pub fn comm_idup_with_info(comm: Comm, hints: Info, copy: &mut Comm, new: &mut Request) -> Result {
    let mut hints =
        if hints == MPI_INFO_NULL { None } else { Some(infos::read(hints, Entries::clone)?) };
    let mut duplication = output(|request| MPI.comm_idup(comm, copy, request))?;
    let copy = *copy;
    let poll = move || {
        let mut status = requests::test(&mut duplication)?;
        if let (Some(hints), MPI_SUCCESS) = (hints.take().map(infos::create), status.error)
            && let Err(error) = MPI.comm_set_info(copy, hints).and(infos::free(hints))
        {
            status.error = error.raise(Function::CommIdupWithInfo, comm.0);
        }
        Some(status)
    };
    *new = requests::create(Until(poll), false);
    Ok(())
}

pub fn group_from_session_pset(session: Session, name: &CStr, new: &mut Group) -> Result {
    MPI.comm_group(sessions::process_set(session, name)?, new)
}

fn tag_for(text: &CStr, tags: Range<c_int>) -> Tag {
    Tag(tags.start + (identity::hash(text) % tags.len() as u64) as c_int)
}

fn from_group(group: Group, tag: &CStr) -> Result<Comm> {
    require(group != MPI_GROUP_NULL, MPI_ERR_GROUP, "the group is null")?;
    let (world, tag) = (hidden::world()?, tag_for(tag, hidden::GROUP_TAGS));
    // MPICH 3.4 crashes unless the communicator has been asked for its group.
    let _group = Members::local(world)?;
    output(|new| MPI.comm_create_group(world, group, tag, new)).map_err(Error::unseen)
}

fn furnish(comm: Comm, hints: Info, errhandler: Errhandler) -> Result {
    if comm == MPI_COMM_NULL {
        return Ok(());
    }
    handlers::set_first(HandleKind::Comm, comm.0, errhandler)?;
    if hints == MPI_INFO_NULL { Ok(()) } else { MPI.comm_set_info(comm, hints) }
}

pub fn fill_in_comm_create_from_group(
    group: Group,
    tag: &CStr,
    hints: Info,
    errhandler: Errhandler,
    new: &mut Comm,
) -> Result {
    *new = from_group(group, tag)?;
    furnish(*new, hints, errhandler)
}

pub fn fill_in_intercomm_create_from_groups(
    local: Group,
    leader: Rank,
    remote: Group,
    remote_leader: Rank,
    tag: &CStr,
    hints: Info,
    errhandler: Errhandler,
    new: &mut Comm,
) -> Result {
    if local == MPI_GROUP_EMPTY || remote == MPI_GROUP_EMPTY {
        *new = MPI_COMM_NULL;
        return Ok(());
    }
    let mut own_side = from_group(local, tag)?;
    let peer = match is_rank(leader, own_side)? {
        true => world_rank(remote, remote_leader)?,
        false => Rank(0),
    };
    let (world, tag) = (hidden::world()?, tag_for(tag, hidden::LEADER_TAGS));
    let created = MPI.intercomm_create(own_side, leader, world, peer, tag, new);
    comm_free(&mut own_side)?;
    created.map_err(Error::unseen)?;
    furnish(*new, hints, errhandler)
}
