//! Nonblocking and persistent operations that are put together from others.

use super::packing::Packed;
use crate::argument::output;
use crate::own::info::{self, Entries};
use crate::own::parts::{Parts, Repeated, Until};
use crate::own::pins::Held;
use crate::own::request;
use crate::prelude::*;
use crate::served::keyvals::duplicate_bare;

/// A receive can be taken back if the send then fails, so it goes first. It also gives the status.
fn exchange(
    mut receive: Request,
    send: impl FnOnce() -> Result<Request>,
    kept: impl std::any::Any,
    new: &mut Request,
) -> Result {
    let send = send().inspect_err(|_| {
        let _ = BACKEND.cancel(&mut receive).and_then(|()| BACKEND.request_free(&mut receive));
    })?;
    *new = request::create(Parts::new(vec![receive, send], kept), false);
    Ok(())
}

pub unsafe fn isendrecv<C: Number>(
    sent: *const c_void,
    send_count: C,
    send_type: Datatype,
    destination: Rank,
    send_tag: Tag,
    received: *mut c_void,
    count: C,
    datatype: Datatype,
    source: Rank,
    tag: Tag,
    comm: Comm,
    new: &mut Request,
) -> Result {
    let send = |new: &mut _| {
        BACKEND.isend_c(sent, send_count.wide(), send_type, destination, send_tag, comm, new)
    };
    exchange(
        receive(received, count.wide(), datatype, source, tag, comm)?,
        || output(send),
        (),
        new,
    )
}

pub unsafe fn isendrecv_replace(
    data: *mut c_void,
    count: impl Number,
    datatype: Datatype,
    destination: Rank,
    send_tag: Tag,
    source: Rank,
    tag: Tag,
    comm: Comm,
    new: &mut Request,
) -> Result {
    let copy = std::rc::Rc::new(Packed::new(data, count.wide(), datatype, comm)?);
    let receive = receive(data, count.wide(), datatype, source, tag, comm)?;
    exchange(receive, || copy.send(destination, send_tag, comm), copy.clone(), new)
}

unsafe fn receive(
    data: *mut c_void,
    count: Count,
    datatype: Datatype,
    source: Rank,
    tag: Tag,
    comm: Comm,
) -> Result<Request> {
    let mut status = Status::EMPTY;
    if source != MPI_PROC_NULL {
        return output(|new| BACKEND.irecv_c(data, count, datatype, source, tag, comm, new));
    }
    // MPICH 4.0 gives the wrong status for this when it is nonblocking.
    BACKEND.recv_c(data, count, datatype, source, tag, comm, &mut status)?;
    Ok(request::create(Until(move || Some(status)), false))
}

pub fn comm_idup_with_info(comm: Comm, hints: Info, copy: &mut Comm, new: &mut Request) -> Result {
    let mut hints =
        if hints == MPI_INFO_NULL { None } else { Some(info::read(hints, Entries::clone)?) };
    let mut duplication = output(|request| BACKEND.comm_idup(comm, copy, request))?;
    let copy = *copy;
    let poll = move || {
        let mut status = request::test(&mut duplication)?;
        if let (Some(hints), MPI_SUCCESS) = (hints.take().map(info::create), status.error)
            && let Err(error) = BACKEND.comm_set_info(copy, hints).and(info::free(hints))
        {
            status.error = error.raise(Function::CommIdupWithInfo, comm.0);
        }
        Some(status)
    };
    *new = request::create(Until(poll), false);
    Ok(())
}

/// A persistent collective that runs `begin` at each start. Ranks may start several in different
/// orders, so each has a communicator of its own.
pub fn repeat(
    comm: Comm,
    mut held: Held,
    mut begin: impl FnMut(Comm, &mut Request) -> Result + 'static,
) -> Result<Request> {
    let private = duplicate_bare(comm)?;
    held.hold(private);
    HUB.comm_free(&mut { private })?;
    Ok(Repeated::request(held, move |request| begin(private, request)))
}
