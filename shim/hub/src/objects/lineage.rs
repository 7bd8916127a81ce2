//! Where communicators and groups come from, as far as a fill-in needs to know.
//!
//! Partitioned messages of many communicators share a channel, and are told apart by a name on which all
//! members agree. That is the parent's name and how many the parent has had, which all members see alike.
//! The members of one without a parent talk.

use super::channels::{self, Channel};
use super::groups::{Members, is_inter, rank_in};
use super::{hidden, sessions};
use crate::prelude::*;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicI64, Ordering::Relaxed};

/// Past this many generations the members talk again, so that names stay short.
const LONGEST_NAME: usize = 8;

#[derive(Clone)]
pub struct Route {
    pub channel: Arc<Channel>,
    pub name: Vec<i64>,
}

#[derive(Default)]
struct Lineage {
    route: Option<Route>,
    children: i64,
    session: Option<Session>,
}

/// The first communicator and the first group that a call is given, or null.
#[derive(Clone, Copy)]
pub struct Origin {
    pub comm: Comm,
    pub group: Group,
}

/// Who takes part in a call that makes a communicator.
#[derive(Clone, Copy, PartialEq)]
pub enum Makers {
    NewMembers,
    Parent,
    ParentWithoutBlocking,
}

static COMMS: Lock<Map<Comm, Lineage>> = Lock::new(map());
static GROUPS: Lock<Map<Group, Session>> = Lock::new(map());
static TRACKS_SESSIONS: AtomicBool = AtomicBool::new(false);

/// Runs once the hidden world is there.
pub fn name_predefined(channel: &Arc<Channel>) {
    for (comm, name) in [(MPI_COMM_WORLD, -1), (MPI_COMM_SELF, -2)] {
        let route = Some(Route { channel: channel.clone(), name: vec![name] });
        COMMS.lock().insert(comm, Lineage { route, ..Lineage::default() });
    }
}

pub fn route(comm: Comm) -> Result<Route> {
    COMMS.lock().get(&comm).and_then(|it| it.route.clone()).ok_or_else(|| {
        let cause =
            "the backend lacks this, and the fill-in serves no communicator that joins jobs";
        Error::new(MPI_ERR_UNSUPPORTED_OPERATION, cause)
    })
}

pub fn session_of(comm: Comm) -> Option<Session> {
    TRACKS_SESSIONS.load(Relaxed).then(|| COMMS.lock().get(&comm)?.session)?
}

impl Origin {
    fn session(self) -> Option<Session> {
        let of_group = GROUPS.lock().get(&self.group).copied();
        of_group.or_else(|| session_of(self.comm))
    }
}

/// Only a buffer of a session's needs to know what belongs to that.
pub fn note_process_set(new: Group, session: Session) {
    if !has(Function::BufferFlush) {
        TRACKS_SESSIONS.store(true, Relaxed);
        GROUPS.lock().insert(new, session);
    }
}

/// An entry stays until the backend gives its handle out again.
#[inline(always)]
pub fn note_group(new: Group, origin: impl FnOnce() -> Origin) {
    #[cold]
    fn note(new: Group, session: Option<Session>) {
        match session.filter(|_| !new.is_predefined()) {
            Some(session) => GROUPS.lock().insert(new, session),
            None => GROUPS.lock().remove(&new),
        };
    }
    if TRACKS_SESSIONS.load(Relaxed) {
        note(new, origin().session());
    }
}

/// A process of another job may run without anympi, and would not answer.
fn has_strangers(comm: Comm) -> Result<bool> {
    static HAS_MET_ANY: AtomicBool = AtomicBool::new(false);
    if !is_inter(comm)? && !HAS_MET_ANY.load(Relaxed) {
        return Ok(false);
    }
    let job = sessions::whole_job()?;
    for members in [Members::local(comm)?, Members::peers(comm)?] {
        let others = Members(output(|new| MPI.group_difference(members.0, job.0, new))?);
        if output(|size| MPI.group_size(others.0, size))? > 0 {
            HAS_MET_ANY.store(true, Relaxed);
            return Ok(true);
        }
    }
    Ok(false)
}

/// Each member proposes a name that nobody else ever does, or says that it has no hidden world.
fn talk(comm: Comm) -> Result<Option<Route>> {
    static PROPOSED: AtomicI64 = AtomicI64::new(0);
    if has_strangers(comm)? {
        return Ok(None);
    }
    let own = match channels::world() {
        Some(world) => PROPOSED.fetch_add(1 << 24, Relaxed) + i64::from(rank_in(world.comm)?),
        None => i64::MAX,
    };
    let name = hidden::agree_on_largest(comm, own)?;
    let channel = match channels::world().filter(|_| name != i64::MAX) {
        Some(world) => world.clone(),
        None if is_inter(comm)? => {
            Channel::new(hidden::quiet(output(|new| MPI.intercomm_merge(comm, 0, new))?)?)?
        }
        None => Channel::new(hidden::copy_of(comm)?)?,
    };
    Ok(Some(Route { channel, name: vec![name] }))
}

fn route_of_child(parent: Comm) -> Option<Route> {
    let mut all = COMMS.lock();
    let parent = all.get_mut(&parent)?;
    let mut route = parent.route.clone()?;
    parent.children += 1;
    route.name.push(parent.children);
    Some(route)
}

/// All makers call this, even one that gets no new communicator.
pub fn note_comm(new: Comm, origin: Origin, makers: Makers) {
    let needs_route = !has(Function::PsendInit);
    if !needs_route && !TRACKS_SESSIONS.load(Relaxed) {
        return;
    }
    let inherited = (makers != Makers::NewMembers).then(|| route_of_child(origin.comm)).flatten();
    if new.is_predefined() {
        return;
    }
    // What is made while the members talk must find no earlier owner of this handle.
    forget(new);
    let must_talk = match makers {
        // This is the hidden world itself.
        _ if origin.comm == MPI_COMM_WORLD && channels::world().is_none() => false,
        Makers::NewMembers => origin.comm != MPI_COMM_NULL || origin.group != MPI_GROUP_NULL,
        Makers::Parent => inherited.as_ref().is_some_and(|it| it.name.len() > LONGEST_NAME),
        Makers::ParentWithoutBlocking => false,
    };
    let route = if needs_route && must_talk { talk(new).ok().flatten() } else { inherited };
    let session = origin.session();
    COMMS.lock().insert(new, Lineage { route, children: 0, session });
}

pub fn forget(comm: Comm) {
    // The last route frees its channel, which must not happen under the lock.
    let _lineage = COMMS.lock().remove(&comm);
}
