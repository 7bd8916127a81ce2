//! Starting and ending MPI, in the world model and with sessions.
//!
//! Where sessions are filled in, they share the backend's one initialisation with the world model.
//! If one of them is still open at `MPI_Finalize`, the backend is finalised when the process exits.

use crate::chapters::partitioned;
use crate::chapters::point_to_point::buffered;
use crate::dispatch::{HAS_WORLD, STARTED, probe_status_layout};
use crate::errors::handlers;
use crate::objects::keyvals::SET_ON_SELF;
use crate::objects::{datatypes, hidden, sessions};
use crate::prelude::*;
use anympi_backends::joining::mark_as_rank;
use anympi_backends::launcher::Launch;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};
use stop;

/// Whether the program has called `MPI_Init`, and `MPI_Finalize`.
static INITIALIZED: AtomicBool = AtomicBool::new(false);
static FINALIZED: AtomicBool = AtomicBool::new(false);
/// Held while the backend starts.
static STARTING: Lock<()> = Lock::new(());

/// Runs `begin`, which starts the backend and gives the job's size, with all that goes around it.
fn start(front: &'static Front, begin: impl FnOnce() -> Result<c_int>) -> Result {
    if has_started() {
        return begin().map(drop);
    }
    let launch = Launch::detect();
    if let Some(launch) = &launch {
        launch.check_before_init(library()).unwrap_or_else(|error| stop(error));
    }
    mark_as_rank();
    let size = begin()?;
    if let Some(launch) = &launch {
        launch.check_after_init(library(), size as u32).unwrap_or_else(|error| stop(error));
    }
    mark_as_rank();
    probe_status_layout();
    // SAFETY: other threads may not use MPI's objects before this call returns.
    unsafe {
        datatypes::probe()?;
        front.codec.note_backends_handles();
    }
    STARTED.get_or_init(std::process::id);
    Ok(())
}

fn start_world(front: &'static Front, init: impl FnOnce() -> Result) -> Result {
    start(front, || {
        init()?;
        HAS_WORLD.store(true, SeqCst);
        output(|size| MPI.comm_size(MPI_COMM_WORLD, size))
    })?;
    hidden::prepare()
}

fn enter_world_model(front: &'static Front, init: impl FnOnce() -> Result) -> Result {
    let _starting = STARTING.lock();
    if INITIALIZED.load(SeqCst) {
        return Err(Error::new(MPI_ERR_OTHER, "MPI has been initialised before"));
    }
    if !has_world() {
        start_world(front, init)?;
    }
    INITIALIZED.store(true, SeqCst);
    Ok(())
}

pub unsafe fn init(
    front: &'static Front,
    count: *mut c_int,
    arguments: *mut *mut *mut c_char,
) -> Result {
    enter_world_model(front, || MPI.init(count, arguments))
}

pub unsafe fn init_thread(
    front: &'static Front,
    count: *mut c_int,
    arguments: *mut *mut *mut c_char,
    required: ThreadLevel,
    provided: &mut ThreadLevel,
) -> Result {
    enter_world_model(front, || MPI.init_thread(count, arguments, required, provided))?;
    MPI.query_thread(provided)
}

pub fn initialized(flag: &mut c_int) -> Result {
    *flag = INITIALIZED.load(SeqCst).into();
    Ok(())
}

pub fn finalized(flag: &mut c_int) -> Result {
    *flag = FINALIZED.load(SeqCst).into();
    Ok(())
}

/// Runs the callbacks that the backend would run first in its own `MPI_Finalize`. They may still use
/// all that the hub is about to shut down.
fn delete_attributes_of_self() -> Result {
    loop {
        let Some(keyval) = SET_ON_SELF.lock().pop() else { return Ok(()) };
        MPI.comm_delete_attr(MPI_COMM_SELF, keyval)?;
    }
}

fn end_world() -> Result {
    partitioned::read_headers_until(|| false)?;
    buffered::flush_all()?;
    handlers::free_stand_ins();
    let result = MPI.finalize();
    HAS_WORLD.store(false, SeqCst);
    result
}

pub fn finalize() -> Result {
    if !INITIALIZED.load(SeqCst) || FINALIZED.load(SeqCst) {
        return Err(Error::new(MPI_ERR_OTHER, "MPI is not initialised, or finalised already"));
    }
    delete_attributes_of_self()?;
    let result = if sessions::any_open() { buffered::flush_all() } else { end_world() };
    FINALIZED.store(true, SeqCst);
    result
}

/// A program that ends with MPI still in use is failing, and must not wait for the others.
extern "C" fn finalize_at_exit() {
    let is_in_use = sessions::any_open() || INITIALIZED.load(SeqCst) != FINALIZED.load(SeqCst);
    if has_world() && !is_in_use && STARTED.get() == Some(&std::process::id()) {
        let _ = end_world();
    }
}

/// Set once the world model has been started for the sake of sessions.
static SHARED_INIT: OnceLock<c_int> = OnceLock::new();

fn start_for_filled_session(front: &'static Front) -> Result {
    if has_started() && !has_world() {
        let cause =
            "the backend has no sessions, and MPI_Finalize has ended its one initialisation";
        return Err(Error::new(MPI_ERR_UNSUPPORTED_OPERATION, cause));
    }
    if !has_world() {
        // A later session, or MPI_Init_thread, may need any level.
        let (level, mut provided) = (MPI_THREAD_MULTIPLE, MPI_THREAD_SINGLE);
        // SAFETY: null is allowed for both arguments.
        start_world(front, || unsafe {
            MPI.init_thread(null_mut(), null_mut(), level, &mut provided)
        })?;
    }
    // SAFETY: a front is never unloaded.
    SHARED_INIT.get_or_init(|| unsafe { libc::atexit(finalize_at_exit) });
    Ok(())
}

/// The first session's handler has to be made before that session.
pub fn prepare_for_session_handler(front: &'static Front) -> Result {
    let _starting = STARTING.lock();
    let is_able = !has_quirk(Quirk::NeedsInitForSessionHandler);
    if has_started() || is_able { Ok(()) } else { start_for_filled_session(front) }
}

pub fn session_init(
    front: &'static Front,
    hints: Info,
    errhandler: Errhandler,
    session: &mut Session,
) -> Result {
    let _starting = STARTING.lock();
    if !has(Function::SessionInit) {
        start_for_filled_session(front)?;
        return MPI.session_init(hints, errhandler, session);
    }
    if has_quirk(Quirk::RefusesInitAfterSession) && (has_world() || !has_started()) {
        start_for_filled_session(front)?;
    }
    // Our stand-in for MPI_ERRORS_ABORT can only be made once there is a session.
    let first = if errhandler == MPI_ERRORS_ABORT { MPI_ERRORS_ARE_FATAL } else { errhandler };
    let is_first = !has_started();
    start(front, || {
        MPI.session_init(hints, first, session)?;
        if !is_first {
            return Ok(0);
        }
        let mut job = output(|job| MPI.group_from_session_pset(*session, c"mpi://WORLD", job))?;
        let size = output(|size| MPI.group_size(job, size))?;
        MPI.group_free(&mut job).map(|()| size)
    })?;
    if SHARED_INIT.get().is_some() && has_world() {
        sessions::note_open(*session);
    }
    // MPICH 4.0 ignores the handler that it was given.
    if errhandler == MPI_ERRHANDLER_NULL {
        Ok(())
    } else {
        handlers::set(HandleKind::Session, session.0, errhandler)
    }
}

pub fn session_finalize(session: &mut Session) -> Result {
    buffered::forget_session(*session)?;
    let given = *session;
    MPI.session_finalize(session).map(|()| sessions::note_closed(given))
}
