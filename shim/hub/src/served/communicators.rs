//! Making and freeing communicators.

use crate::argument::{output, require_member};
use crate::errors::handlers::for_backend;
use crate::fill::{buffered, identity};
use crate::own::{info, pins};
use crate::prelude::*;

fn release(comm: &mut Comm, free: fn(&mut Comm) -> Result) -> Result {
    pins::release(comm, |comm| {
        if !comm.is_predefined() {
            buffered::forget(*comm)?;
            identity::forget(*comm);
        }
        free(comm)
    })
}

pub fn comm_free(comm: &mut Comm) -> Result {
    release(comm, |comm| BACKEND.comm_free(comm))
}

pub fn comm_disconnect(comm: &mut Comm) -> Result {
    release(comm, |comm| BACKEND.comm_disconnect(comm))
}

/// The one call that writes to an info object that it is given: it names the resource that it has split by.
fn split_unguided(comm: Comm, key: c_int, hints: Info, new: &mut Comm) -> Result {
    let copy = info::copy_to_backend(hints, false)?;
    let split = BACKEND.comm_split_type(comm, MPI_COMM_TYPE_HW_UNGUIDED, key, copy, new);
    let answer = info::take_from_backend(copy);
    let entries = info::read(answer, info::Entries::clone)?;
    info::change(hints, |given| given.extend(entries)).and(info::free(answer)).and(split)
}

/// A backend from before the guided splits knows of two resources: a node's memory, and processes.
pub fn comm_split_type(
    comm: Comm,
    split: SplitType,
    key: c_int,
    hints: Info,
    new: &mut Comm,
) -> Result {
    // Each split came into the standard together with that function.
    let is_known = match split {
        MPI_COMM_TYPE_HW_GUIDED | MPI_COMM_TYPE_HW_UNGUIDED => has(Function::SessionInit),
        MPI_COMM_TYPE_RESOURCE_GUIDED => has(Function::GetHwResourceInfo),
        _ => true,
    };
    if is_known && split == MPI_COMM_TYPE_HW_UNGUIDED && hints.is_own() {
        return split_unguided(comm, key, hints, new);
    }
    if is_known {
        return BACKEND.comm_split_type(comm, split, key, hints, new);
    }
    let resource = info::hint(hints, c"mpi_hw_resource_type")?;
    let set =
        info::hint(hints, c"mpi_pset_name")?.filter(|_| split == MPI_COMM_TYPE_RESOURCE_GUIDED);
    let split = match (resource.as_deref(), set.as_deref()) {
        _ if split == MPI_COMM_TYPE_HW_UNGUIDED => SplitType(MPI_UNDEFINED),
        (Some(resource), _) if resource == c"mpi_shared_memory" => MPI_COMM_TYPE_SHARED,
        (Some(_), _) if has(Function::SessionInit) => MPI_COMM_TYPE_HW_GUIDED,
        (_, Some(set)) if set == c"mpi://WORLD" => return BACKEND.comm_split(comm, 0, key, new),
        (_, Some(set)) if set == c"mpi://SELF" => {
            let rank = output(|rank| BACKEND.comm_rank(comm, rank))?;
            return BACKEND.comm_split(comm, rank, key, new);
        }
        _ => SplitType(MPI_UNDEFINED),
    };
    BACKEND.comm_split_type(comm, split, key, hints, new)
}

pub fn comm_create_from_group(
    group: Group,
    tag: &CStr,
    hints: Info,
    errhandler: Errhandler,
    new: &mut Comm,
) -> Result {
    let errhandler = for_backend(HandleKind::Comm, errhandler)?;
    BACKEND.comm_create_from_group(group, &shortened(tag), hints, errhandler, new)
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
    if are_made && output(|rank| BACKEND.group_rank(local, rank))? == local_leader.0 {
        require_member(remote, remote_leader)?;
    }
    let (tag, errhandler) = (shortened(tag), for_backend(HandleKind::Comm, errhandler)?);
    BACKEND.intercomm_create_from_groups(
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
    if tag.count_bytes() < backend().description().limits.max_stringtag_len {
        return tag.into();
    }
    CString::new(format!("anympi-{:x}", identity::hash(tag))).unwrap_or_default()
}
