//! Making and freeing communicators.

use super::collectives::persistent;
use super::point_to_point::buffered;
use crate::errors::handlers::{self, for_backend};
use crate::objects::channels::{self, Channel};
use crate::objects::groups::{Members, is_rank, require_member, translate};
use crate::objects::infos::{self, Entries};
use crate::objects::operations::{Until, end_with};
use crate::objects::{lineage, references, requests, sessions};
use crate::prelude::*;

pub use super::gpus::memory_kinds::comm_get_info;

fn forget(comm: Comm) -> Result {
    if !comm.is_predefined() {
        buffered::forget(comm)?;
        persistent::forget(comm);
        lineage::forget(comm);
    }
    Ok(())
}

pub fn comm_free(comm: &mut Comm) -> Result {
    references::release(comm, |comm| forget(*comm).and_then(|()| MPI.comm_free(comm)))
}

/// The other ranks wait for it, so it is never put off. The backend waits for its requests on it.
pub fn comm_disconnect(comm: &mut Comm) -> Result {
    buffered::deliver(Some(*comm));
    forget(*comm).and_then(|()| MPI.comm_disconnect(comm))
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

/// A string tag that is longer than the backend's limit is replaced by its 128-bit FNV-1a hash.
fn shortened(tag: &CStr) -> CString {
    if tag.count_bytes() < backend().abi().limits.max_stringtag_len {
        return tag.into();
    }
    let step = |hash: u128, &byte| (hash ^ u128::from(byte)).wrapping_mul((1 << 88) + 0x13b);
    let hash = tag.to_bytes().iter().fold(0x6c62272e07bb014262b821756295c58d, step);
    CString::new(format!("anympi-{hash:x}")).unwrap_or_default()
}

pub fn comm_idup_with_info(comm: Comm, hints: Info, copy: &mut Comm, new: &mut Request) -> Result {
    let hints = (hints != MPI_INFO_NULL).then(|| infos::read(hints, Entries::clone)).transpose()?;
    let duplication = output(|request| MPI.comm_idup(comm, copy, request))?;
    let copy = *copy;
    let set_hints = move |status: &mut Status| {
        let hints = hints.clone().filter(|_| status.error == MPI_SUCCESS).map(infos::create);
        let set = hints.map_or(Ok(()), |it| MPI.comm_set_info(copy, it).and(infos::free(it)));
        end_with(status, set, Function::CommIdupWithInfo, comm)
    };
    *new = requests::create(&[duplication], Until(set_hints), false);
    Ok(())
}

pub fn group_from_session_pset(session: Session, name: &CStr, new: &mut Group) -> Result {
    MPI.group_from_session_pset(session, name, new)
        .map(|()| lineage::note_process_set(*new, session))
}

/// A copy, since a communicator's own group is one handle for all who ask.
pub fn fill_in_group_from_session_pset(session: Session, name: &CStr, new: &mut Group) -> Result {
    let all = Members::local(sessions::process_set(session, name)?)?;
    let mut range = [0, output(|size| MPI.group_size(all.0, size))? - 1, 1];
    // SAFETY: there is one range.
    unsafe { MPI.group_range_incl(all.0, 1, &mut range, new) }
}

fn hidden_world() -> Result<&'static Channel> {
    channels::world().map(|it| &**it).ok_or_else(|| Error::new(MPI_ERR_OTHER, "no session is open"))
}

/// The backend tells calls apart by a number. The first member picks one, and it is passed down a tree.
/// That waits until all have come, since in Open MPI a call that waits holds up those of other threads.
fn from_group(group: Group, text: &CStr) -> Result<Comm> {
    let world = hidden_world()?;
    let rank = output(|rank| MPI.group_rank(group, rank))?;
    if rank == MPI_UNDEFINED {
        return Ok(MPI_COMM_NULL);
    }
    let (subject, size) =
        ([b"G", text.to_bytes()].concat(), output(|it| MPI.group_size(group, it))?);
    let member = |rank| translate(group, Rank(rank), world.comm);
    let children = (2 * rank + 1..size).take(2).map(member).collect::<Result<Vec<_>>>()?;
    children.iter().try_for_each(|&child| world.wait_for(child, &subject).map(drop))?;
    let tag = match (rank > 0).then(|| member((rank - 1) / 2)).transpose()? {
        None => world.tag_for_call()?,
        Some(parent) => {
            world.post(parent, &subject, Tag(0)).and_then(|()| world.wait_for(parent, &subject))?
        }
    };
    children.iter().try_for_each(|&child| world.post(child, &subject, tag))?;
    // MPICH 3.4 crashes unless the communicator has been asked for its group.
    let _group = Members::local(world.comm)?;
    output(|new| MPI.comm_create_group(world.comm, group, tag, new)).map_err(Error::unseen)
}

/// The other leader's rank in the hidden world, and the tag that the lower of the two has picked.
fn meet(remote: Group, remote_leader: Rank, text: &CStr) -> Result<(Rank, Tag)> {
    let (world, subject) = (hidden_world()?, [b"L", text.to_bytes()].concat());
    let peer = translate(remote, remote_leader, world.comm)?;
    if peer.0 < output(|rank| MPI.comm_rank(world.comm, rank))? {
        return Ok((peer, world.wait_for(peer, &subject)?));
    }
    let tag = world.tag_for_call()?;
    world.post(peer, &subject, tag).map(|()| (peer, tag))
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
    require(group != MPI_GROUP_NULL, MPI_ERR_GROUP, "the group is null")?;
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
    let (peer, tag) = match is_rank(leader, own_side)? {
        true => meet(remote, remote_leader, tag)?,
        false => (Rank(0), Tag(0)),
    };
    let created = MPI.intercomm_create(own_side, leader, hidden_world()?.comm, peer, tag, new);
    comm_free(&mut own_side)?;
    created.map_err(Error::unseen)?;
    furnish(*new, hints, errhandler)
}
