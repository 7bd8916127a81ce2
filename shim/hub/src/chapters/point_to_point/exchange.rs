//! `MPI_Isendrecv`, as a receive and a send.

use crate::objects::copies::Packed;
use crate::objects::hidden::Data;
use crate::objects::operations::Until;
use crate::objects::outbox;
use crate::objects::requests::{self, Operation, Parts};
use crate::prelude::*;

/// A receive can be taken back if the send then fails, so it goes first. It also gives the status.
fn both(mut receive: Request, send: Result<Request>) -> Result<[Request; 2]> {
    let send = send.inspect_err(|_| {
        let _ = MPI.cancel(&mut receive).and_then(|()| MPI.request_free(&mut receive));
    })?;
    Ok([receive, send])
}

struct SendsCopy(Packed, Comm);

impl Operation for SendsCopy {
    fn abandon(self: Box<Self>, parts: &Parts) {
        outbox::COMMON.adopt(parts[1].replace(MPI_REQUEST_NULL), self.0, self.1);
    }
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
    let receive = receive(received, count.wide(), datatype, source, tag, comm)?;
    let send = output(|new| {
        MPI.isend_c(sent, send_count.wide(), send_type, destination, send_tag, comm, new)
    });
    *new = requests::create(both(receive, send)?, (), false);
    Ok(())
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
    let copy = Packed::new(Data { start: data, count: count.wide(), datatype }, comm)?;
    let receive = receive(data, count.wide(), datatype, source, tag, comm)?;
    let parts = both(receive, copy.send(destination, send_tag, comm))?;
    *new = requests::create(parts, SendsCopy(copy, comm), false);
    Ok(())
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
    Ok(requests::create([], Until(move |_| Some(status)), false))
}
