//! The sessions that are open.

use super::groups::Members;
use crate::prelude::*;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicBool, Ordering};

/// A session of our own, which keeps a backend alive that could not start again.
pub static KEEPER: OnceLock<Session> = OnceLock::new();

static OPEN: Lock<Map<Session, ()>> = Lock::new(map());
static WERE_USED: AtomicBool = AtomicBool::new(false);

pub fn were_used() -> bool {
    WERE_USED.load(Ordering::Relaxed)
}

pub fn note_open(session: Session) {
    WERE_USED.store(true, Ordering::Relaxed);
    OPEN.lock().insert(session, ());
}

pub fn note_closed(session: Session) {
    OPEN.lock().remove(&session);
}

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
    Err(Error::seen(error.raise(Function::SessionGetInfo, MPI_SESSION_NULL.0)))
}

pub fn whole_job() -> Result<Members> {
    let Some(&keeper) = KEEPER.get() else { return Members::local(MPI_COMM_WORLD) };
    output(|job| MPI.group_from_session_pset(keeper, c"mpi://WORLD", job)).map(Members)
}

pub const PROCESS_SETS: [(&CStr, Comm); 2] =
    [(c"mpi://WORLD", MPI_COMM_WORLD), (c"mpi://SELF", MPI_COMM_SELF)];

pub fn process_set(session: Session, name: &CStr) -> Result<Comm> {
    check(session)?;
    let found =
        PROCESS_SETS.iter().find(|set| set.0.to_bytes().eq_ignore_ascii_case(name.to_bytes()));
    found
        .map(|set| set.1)
        .ok_or_else(|| Error::new(MPI_ERR_ARG, format!("there is no process set {name:?}")))
}
