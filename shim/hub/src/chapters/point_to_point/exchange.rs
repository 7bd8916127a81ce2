//! `MPI_Isendrecv`, as a receive and a send.

use crate::chapters::datatypes::Packed;
use crate::objects::operations::{Parts, Until};
use crate::objects::requests;
use crate::prelude::*;

/// A receive can be taken back if the send then fails, so it goes first. It also gives the status.
fn exchange(
    mut receive: Request,
    send: impl FnOnce() -> Result<Request>,
    kept: impl std::any::Any,
    new: &mut Request,
) -> Result {
    let send = send().inspect_err(|_| {
        let _ = MPI.cancel(&mut receive).and_then(|()| MPI.request_free(&mut receive));
    })?;
    *new = requests::create(Parts::new(vec![receive, send], kept), false);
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
        MPI.isend_c(sent, send_count.wide(), send_type, destination, send_tag, comm, new)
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
        return output(|new| MPI.irecv_c(data, count, datatype, source, tag, comm, new));
    }
    // MPICH 4.0 gives the wrong status for this when it is nonblocking.
    MPI.recv_c(data, count, datatype, source, tag, comm, &mut status)?;
    Ok(requests::create(Until(move || Some(status)), false))
}
