//! Starting and ending MPI, in the world model and with sessions.
//!
//! No backend starts a second time reliably. For the sake of sessions it is kept alive until the process exits,
//! by its world model or by a session of our own.

use crate::chapters::gpus::memory_kinds;
use crate::chapters::point_to_point::buffered;
use crate::dispatch::{HAS_WORLD, STARTED, probe_status_layout};
use crate::errors::handlers;
use crate::objects::keyvals::SET_ON_SELF;
use crate::objects::sessions::{self, KEEPER};
use crate::objects::{channels, datatypes, lineage};
use crate::prelude::*;
use anympi_backends::joining::Joining;
use anympi_backends::{neighbours, rebind};
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};
use std::sync::{Mutex, MutexGuard, PoisonError};

/// Whether the program has called `MPI_Init`, and `MPI_Finalize`.
static INITIALIZED: AtomicBool = AtomicBool::new(false);
static FINALIZED: AtomicBool = AtomicBool::new(false);
/// Whether the backend has been ended, and whether the process is running its destructors.
static HAS_ENDED: AtomicBool = AtomicBool::new(false);
static IS_EXITING: AtomicBool = AtomicBool::new(false);

/// Keeps other threads out while the backend starts. Until then it has no callback of the program's.
fn turn_to_start() -> MutexGuard<'static, ()> {
    static STARTING: Mutex<()> = Mutex::new(());
    STARTING.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Runs `begin`, which starts the backend and gives the job's size, with all that goes around it.
fn start(front: &'static Front, begin: impl FnOnce() -> Result<c_int>) -> Result {
    if has_started() {
        return begin().map(drop);
    }
    let joining = Joining::begin(library()).unwrap_or_else(|error| stop(error));
    if has_quirk(Quirk::TakesLeaveAtExit) {
        rebind::hold_exit_handlers().unwrap_or_else(|error| stop(error));
    }
    if has_quirk(Quirk::MovesWindows) {
        rebind::keep_window_bases().unwrap_or_else(|error| stop(error));
    }
    let size = begin()?;
    joining.end(library(), size as u32).unwrap_or_else(|error| stop(error));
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
    let needs_channel = !has(Function::SessionInit) || !has(Function::PsendInit);
    if needs_channel { channels::open_world().map(lineage::name_predefined) } else { Ok(()) }
}

fn enter_world_model(front: &'static Front, init: impl FnOnce() -> Result) -> Result {
    let _turn = turn_to_start();
    require(!INITIALIZED.load(SeqCst), MPI_ERR_OTHER, "MPI has been initialised before")?;
    if !has_world() {
        start_world(front, init)?;
    }
    INITIALIZED.store(true, SeqCst);
    note_plain_start()
}

/// The launcher may have set another initial handler, and with threads one could be set during a call.
fn note_plain_start() -> Result {
    let is_fatal =
        |comm: Comm| Ok(handlers::get(HandleKind::Comm, comm.0)? == MPI_ERRORS_ARE_FATAL);
    if output(|it| MPI.query_thread(it))? != MPI_THREAD_MULTIPLE
        && is_fatal(MPI_COMM_WORLD)?
        && is_fatal(MPI_COMM_SELF)?
    {
        Demand::PlainStart.make();
    }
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

fn end_backend() -> Result {
    channels::world().inspect(|world| world.read_all());
    buffered::deliver_all()?;
    handlers::free_stand_ins();
    HAS_ENDED.store(true, SeqCst);
    let result = if has_world() { MPI.finalize() } else { Ok(()) };
    HAS_WORLD.store(false, SeqCst);
    KEEPER.get().map_or(Ok(()), |&keeper| MPI.session_finalize(&mut { keeper })).and(result)
}

fn is_in_use() -> bool {
    sessions::any_open() || INITIALIZED.load(SeqCst) != FINALIZED.load(SeqCst)
}

/// The program has let go of MPI, which it may take up again unless it is exiting.
fn rest() -> Result {
    match is_in_use() {
        true => Ok(()),
        false if IS_EXITING.load(SeqCst) => {
            let ended = if HAS_ENDED.load(SeqCst) { Ok(()) } else { end_backend() };
            rebind::run_exit_handlers();
            ended
        }
        false => buffered::deliver_all(),
    }
}

pub fn finalize() -> Result {
    if !INITIALIZED.load(SeqCst) || FINALIZED.load(SeqCst) {
        return Err(Error::new(MPI_ERR_OTHER, "MPI is not initialised, or finalised already"));
    }
    delete_attributes_of_self()?;
    let is_kept = sessions::were_used() || neighbours::program_imports("mpi_session_init");
    let ended = if is_kept { Ok(()) } else { end_backend() };
    FINALIZED.store(true, SeqCst);
    if is_kept || IS_EXITING.load(SeqCst) { ended.and(rest()) } else { ended }
}

/// A front's destructor, which runs after the program's exit handlers. A program that ends with MPI still in
/// use is failing, and must not wait for the others, or has a later destructor that ends it.
pub extern "C" fn finalize_at_exit() {
    IS_EXITING.store(true, SeqCst);
    if STARTED.get() == Some(&std::process::id()) {
        let _ = rest();
    }
}

/// Gives the first session a backend that outlives it.
fn keep_alive(front: &'static Front, hints: Info) -> Result {
    let _turn = turn_to_start();
    if HAS_ENDED.load(SeqCst) && has_quirk(Quirk::StartsOnlyOnce) {
        let cause = "the backend starts only once, and MPI_Finalize has ended it";
        return Err(Error::new(MPI_ERR_UNSUPPORTED_OPERATION, cause));
    }
    if has_started() {
        return Ok(());
    }
    if !has(Function::SessionInit) || has_quirk(Quirk::RefusesInitAfterSession) {
        return start_world_for_sessions(front);
    }
    start(front, || {
        let session = output(|new| MPI.session_init(hints, MPI_ERRORS_RETURN, new));
        let session = session.map_err(Error::unseen)?;
        KEEPER.get_or_init(|| session);
        output(|size| MPI.group_size(sessions::whole_job()?.0, size))
    })
}

fn start_world_for_sessions(front: &'static Front) -> Result {
    // A later session, or MPI_Init_thread, may need any level.
    let (level, mut provided) = (MPI_THREAD_MULTIPLE, MPI_THREAD_SINGLE);
    // SAFETY: null is allowed for both arguments.
    start_world(front, || unsafe { MPI.init_thread(null_mut(), null_mut(), level, &mut provided) })
}

/// The first session's handler has to be made before that session.
pub fn prepare_for_session_handler(front: &'static Front) -> Result {
    let _turn = turn_to_start();
    let is_able = !has_quirk(Quirk::NeedsInitForSessionHandler);
    if has_started() || is_able { Ok(()) } else { start_world_for_sessions(front) }
}

pub fn session_init(
    front: &'static Front,
    hints: Info,
    errhandler: Errhandler,
    session: &mut Session,
) -> Result {
    keep_alive(front, hints)?;
    *session =
        output(|new| MPI.session_init(hints, MPI_ERRORS_RETURN, new)).map_err(Error::unseen)?;
    sessions::note_open(*session);
    memory_kinds::note_request(*session, hints)?;
    handlers::set_first(HandleKind::Session, session.0, errhandler)
}

pub fn session_finalize(session: &mut Session) -> Result {
    let given = *session;
    buffered::forget_session(given)?;
    MPI.session_finalize(session)?;
    sessions::note_closed(given);
    rest()
}
