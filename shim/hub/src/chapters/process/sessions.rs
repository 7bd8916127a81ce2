//! Sessions over the world model. A session is a communicator of one, which gives it a handle, an
//! integer for Fortran and an error handler.

use crate::chapters::communicators::comm_free;
use crate::dispatch::arguments::write_text;
use crate::objects::groups::members;
use crate::objects::sessions::{PROCESS_SETS, check, process_set};
use crate::objects::{hidden, infos};
use crate::prelude::*;

pub fn fill_in_session_init(_: Info, _: Errhandler, new: &mut Session) -> Result {
    hidden::alone().map(|comm| *new = Session(comm.0))
}

pub fn fill_in_session_finalize(session: &mut Session) -> Result {
    check(*session)?;
    comm_free(&mut Comm(std::mem::take(session).0))
}

pub fn fill_in_session_get_info(session: Session, new: &mut Info) -> Result {
    check(session)?;
    let level = output(|level| MPI.query_thread(level))?;
    let level = STANDARD.constants(ThreadLevel::KIND).by_canonical(level.0).map(|pair| pair.name);
    *new = infos::from_texts(level.map(|level| ("thread_level", level)));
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
        write_text(found.to_bytes(), non_null(name, "pset_name")?, *length as usize);
    }
    *length = found.to_bytes_with_nul().len() as c_int;
    Ok(())
}

pub fn session_get_pset_info(session: Session, name: &CStr, new: &mut Info) -> Result {
    let size = members(process_set(session, name)?)?;
    *new = infos::from_texts([("mpi_size", size.to_string())]);
    Ok(())
}
