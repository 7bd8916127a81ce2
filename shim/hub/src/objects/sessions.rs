//! The sessions that share the world model's initialisation.

use crate::prelude::*;

static OPEN: Lock<Map<Session, ()>> = Lock::new(map());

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
