//! `MPI_Isendrecv`, as a receive and a send.

use crate::objects::copies::Packed;
use crate::objects::hidden::Data;
use crate::objects::operations::Until;
use crate::objects::outbox;
use crate::objects::requests::{self, Operation, Parts};
use crate::prelude::*;

/// A receive can be taken back if the send then fails, so it goes first. It also gives the status.
#[inline]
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
    let sent = Data { start: sent.cast_mut(), count: send_count.wide(), datatype: send_type };
    let receive =
        receive(Data { start: received, count: count.wide(), datatype }, source, tag, comm)?;
    let send = sent.send(destination, send_tag, comm);
    *new = requests::create(&both(receive, send)?, (), false);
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
    let data = Data { start: data, count: count.wide(), datatype };
    let copy = Packed::new(data, comm)?;
    let receive = receive(data, source, tag, comm)?;
    let parts = both(receive, copy.send(destination, send_tag, comm))?;
    *new = requests::create(&parts, SendsCopy(copy, comm), false);
    Ok(())
}

#[inline(always)]
unsafe fn receive(data: Data, source: Rank, tag: Tag, comm: Comm) -> Result<Request> {
    if source != MPI_PROC_NULL {
        return data.receive(source, tag, comm);
    }
    // MPICH 4.0 gives the wrong status for this when it is nonblocking.
    let mut status = Status::EMPTY;
    MPI.recv_c(data.start, data.count, data.datatype, source, tag, comm, &mut status)?;
    let end = move |own: &mut Status| {
        *own = status;
        true
    };
    Ok(requests::create(&[], Until(end), false))
}
