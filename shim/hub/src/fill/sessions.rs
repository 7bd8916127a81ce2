//! Sessions over the world model. A session is a copy of `MPI_COMM_SELF`, which gives it a handle, an
//! integer for Fortran and an error handler.

use super::hidden;
use super::identity;
use crate::argument::{output, reference_mut};
use crate::crossing::write_text;
use crate::errors::handlers;
use crate::own::info;
use crate::prelude::*;
use crate::shared::{Map, map};
use std::ops::Range;

const PROCESS_SETS: [(&CStr, Comm); 2] =
    [(c"mpi://WORLD", MPI_COMM_WORLD), (c"mpi://SELF", MPI_COMM_SELF)];

static OPEN: Shared<Map<Session, ()>> = Shared::new(map());

pub fn note_open(session: Session) {
    OPEN.lock().insert(session, ());
}

pub fn note_closed(session: Session) {
    OPEN.lock().remove(&session);
}

/// Whether any session needs the world model's initialisation.
pub fn any_open() -> bool {
    !OPEN.lock().is_empty()
}

pub fn check(session: Session) -> Result {
    let is_open = has(Function::SessionInit) || OPEN.lock().contains_key(&session);
    if is_open && !session.is_predefined() {
        return Ok(());
    }
    // There is no handler to ask such a session for.
    let error = Error::new(MPI_ERR_SESSION, "the session is null or finalised");
    Err(Error::Raised(error.raise(Function::SessionGetInfo, MPI_SESSION_NULL.0)))
}

fn set_handler(kind: HandleKind, object: usize, errhandler: Errhandler) -> Result {
    let errhandler =
        if errhandler == MPI_ERRHANDLER_NULL { MPI_ERRORS_ARE_FATAL } else { errhandler };
    handlers::set(kind, object, errhandler)
}

pub fn session_init(_: Info, errhandler: Errhandler, new: &mut Session) -> Result {
    *new = Session(hidden::copy_of(MPI_COMM_SELF)?.0);
    note_open(*new);
    set_handler(HandleKind::Session, new.0, errhandler)
}

pub fn session_finalize(session: &mut Session) -> Result {
    check(*session)?;
    HUB.comm_free(&mut Comm(std::mem::take(session).0))
}

pub fn session_get_info(session: Session, new: &mut Info) -> Result {
    check(session)?;
    let level = output(|level| BACKEND.query_thread(level))?;
    let level = STANDARD.constants(ThreadLevel::KIND).by_canonical(level.0).map(|pair| pair.name);
    *new = info::from_texts(level.map(|level| ("thread_level", level)));
    Ok(())
}

pub fn session_get_num_psets(session: Session, _: Info, count: &mut c_int) -> Result {
    check(session).map(|()| *count = PROCESS_SETS.len() as c_int)
}

pub unsafe fn session_get_nth_pset(
    session: Session,
    _: Info,
    index: c_int,
    length: &mut c_int,
    name: *mut c_char,
) -> Result {
    check(session)?;
    let missing = || Error::new(MPI_ERR_ARG, format!("there is no process set {index}"));
    let found = PROCESS_SETS.get(index as usize).ok_or_else(missing)?.0;
    if *length > 0 {
        write_text(found.to_bytes(), reference_mut(name, "pset_name")?, *length as usize);
    }
    *length = found.to_bytes_with_nul().len() as c_int;
    Ok(())
}

fn process_set(session: Session, name: &CStr) -> Result<Comm> {
    check(session)?;
    let found =
        PROCESS_SETS.iter().find(|set| set.0.to_bytes().eq_ignore_ascii_case(name.to_bytes()));
    found
        .map(|set| set.1)
        .ok_or_else(|| Error::new(MPI_ERR_ARG, format!("there is no process set {name:?}")))
}

pub fn session_get_pset_info(session: Session, name: &CStr, new: &mut Info) -> Result {
    let size = crate::shape::members(process_set(session, name)?)?;
    *new = info::from_texts([("mpi_size", size.to_string())]);
    Ok(())
}

pub fn group_from_session_pset(session: Session, name: &CStr, new: &mut Group) -> Result {
    BACKEND.comm_group(process_set(session, name)?, new)
}

fn tag_for(text: &CStr, tags: Range<c_int>) -> Tag {
    Tag(tags.start + (identity::hash(text) % tags.len() as u64) as c_int)
}

fn from_group(group: Group, tag: &CStr) -> Result<Comm> {
    let (world, tag) = (hidden::world()?, tag_for(tag, hidden::GROUP_TAGS));
    // MPICH 3.4 crashes unless the communicator has been asked for its group.
    let _group = hidden::Members::local(world)?;
    output(|new| BACKEND.comm_create_group(world, group, tag, new)).map_err(Error::unseen)
}

fn furnish(comm: Comm, hints: Info, errhandler: Errhandler) -> Result {
    if comm == MPI_COMM_NULL {
        return Ok(());
    }
    set_handler(HandleKind::Comm, comm.0, errhandler)?;
    if hints == MPI_INFO_NULL { Ok(()) } else { BACKEND.comm_set_info(comm, hints) }
}

pub fn comm_create_from_group(
    group: Group,
    tag: &CStr,
    hints: Info,
    errhandler: Errhandler,
    new: &mut Comm,
) -> Result {
    *new = from_group(group, tag)?;
    furnish(*new, hints, errhandler)
}

pub fn intercomm_create_from_groups(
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
    let peer = match crate::shape::is_rank(leader, own_side)? {
        true => hidden::world_rank(remote, remote_leader)?,
        false => Rank(0),
    };
    let (world, tag) = (hidden::world()?, tag_for(tag, hidden::LEADER_TAGS));
    let created = BACKEND.intercomm_create(own_side, leader, world, peer, tag, new);
    HUB.comm_free(&mut own_side)?;
    created.map_err(Error::unseen)?;
    furnish(*new, hints, errhandler)
}
