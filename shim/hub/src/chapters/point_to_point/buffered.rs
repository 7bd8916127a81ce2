//! Buffered sends as in MPI 4.1.
//!
//! Messages are copied to memory of our own, and an attached buffer only sets how much of that may be
//! in use. No overhead is charged, so a buffer sized by any front's `MPI_BSEND_OVERHEAD` is enough.

use super::backends_buffer;
use crate::objects::copies::Packed;
use crate::objects::hidden::Data;
use crate::objects::operations::{Repeated, Until};
use crate::objects::outbox::{self, Outbox};
use crate::objects::references::Held;
use crate::objects::{lineage, requests, sessions};
use crate::prelude::*;
use std::sync::Arc;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Owner {
    Process,
    Session(Session),
    Comm(Comm),
}

struct Account {
    buffer: AttachedBuffer,
    size: Count,
    outbox: Outbox,
}

static ACCOUNTS: Lock<Map<Owner, Arc<Account>>> = Lock::new(map());

fn account_of(owner: Owner) -> Option<Arc<Account>> {
    ACCOUNTS.lock().get(&owner).cloned()
}

unsafe fn send_copy(data: Data, destination: Rank, tag: Tag, comm: Comm) -> Result {
    if destination == MPI_PROC_NULL {
        return MPI.send_c(data.start, data.count, data.datatype, destination, tag, comm);
    }
    let copy = Packed::new(data, comm)?;
    let owners = [Some(Owner::Comm(comm)), lineage::session_of(comm).map(Owner::Session)];
    let account = owners.into_iter().flatten().chain([Owner::Process]).find_map(account_of);
    let account = account.ok_or_else(|| Error::new(MPI_ERR_BUFFER, "no buffer is attached"))?;
    let room = || account.size - account.outbox.bytes();
    if account.buffer != MPI_BUFFER_AUTOMATIC && copy.length > room() {
        account.outbox.reap_all();
        let (needed, room) = (copy.length, room());
        if needed > room {
            let cause = format!("the message takes {needed} bytes, and the buffer has {room} free");
            return Err(Error::new(MPI_ERR_BUFFER, cause));
        }
    }
    account.outbox.send(copy, destination, tag, comm)
}

pub unsafe fn bsend(
    data: *const c_void,
    count: impl Number,
    datatype: Datatype,
    destination: Rank,
    tag: Tag,
    comm: Comm,
) -> Result {
    let (start, count) = (data.cast_mut(), count.wide());
    match Demand::Buffers.is_made() {
        true => send_copy(Data { start, count, datatype }, destination, tag, comm),
        false => MPI.bsend_c(data, count, datatype, destination, tag, comm),
    }
}

pub unsafe fn ibsend(
    data: *const c_void,
    count: impl Number,
    datatype: Datatype,
    destination: Rank,
    tag: Tag,
    comm: Comm,
    new: &mut Request,
) -> Result {
    if !Demand::Buffers.is_made() {
        return MPI.ibsend_c(data, count.wide(), datatype, destination, tag, comm, new);
    }
    bsend(data, count, datatype, destination, tag, comm)?;
    *new = requests::create(&[], (), false);
    Ok(())
}

/// Never the backend's own, since the buffer that it draws on is chosen at each start.
pub unsafe fn bsend_init(
    data: *const c_void,
    count: impl Number,
    datatype: Datatype,
    destination: Rank,
    tag: Tag,
    comm: Comm,
    new: &mut Request,
) -> Result {
    // The backend checks the arguments.
    MPI.send_init_c(data, count.wide(), datatype, destination, tag, comm, new)?;
    MPI.request_free(new)?;
    let mut held = Held::default();
    held.hold(datatype);
    held.hold(comm);
    let start = Repeated(held, move |_: &_| bsend(data, count, datatype, destination, tag, comm));
    *new = requests::create(&[], start, true);
    Ok(())
}

fn open_account(owner: Owner, buffer: AttachedBuffer, size: Count) -> Result {
    let size = if buffer == MPI_BUFFER_AUTOMATIC { 0 } else { size };
    let mut accounts = ACCOUNTS.lock();
    require(!accounts.contains_key(&owner), MPI_ERR_BUFFER, "a buffer is attached already")?;
    require(size >= 0, MPI_ERR_ARG, "the size is negative")?;
    accounts.insert(owner, Arc::new(Account { buffer, size, outbox: Outbox::default() }));
    Ok(())
}

fn attach(owner: Owner, buffer: AttachedBuffer, size: impl Number) -> Result {
    Demand::Buffers.make();
    open_account(owner, buffer, size.wide())
}

pub unsafe fn buffer_attach(front: &Front, buffer: AttachedBuffer, size: impl Number) -> Result {
    if has(Function::BufferFlush) {
        return MPI.buffer_attach_c(buffer, size.wide());
    }
    open_account(Owner::Process, buffer, size.wide())?;
    let is_plain = buffer != MPI_BUFFER_AUTOMATIC && !Demand::Buffers.is_made();
    if !is_plain || !backends_buffer::attach(front, buffer, size.wide())? {
        Demand::Buffers.make();
    }
    Ok(())
}

fn detach<C: Number>(owner: Owner, buffer: &mut AttachedBuffer, size: &mut C) -> Result {
    let account = ACCOUNTS.lock().remove(&owner);
    account.iter().for_each(|account| account.outbox.flush(None));
    let detached = account.map(|it| (it.buffer, it.size)).unwrap_or_default();
    (*buffer, *size) = (detached.0, C::or_undefined(detached.1));
    Ok(())
}

pub fn buffer_detach<C: Number>(buffer: &mut AttachedBuffer, size: &mut C) -> Result {
    if has(Function::BufferFlush) {
        return output(|size| MPI.buffer_detach_c(buffer, size))
            .map(|it| *size = C::or_undefined(it));
    }
    backends_buffer::detach()?;
    detach(Owner::Process, buffer, size)
}

fn flush(owner: Owner) -> Result {
    if owner == Owner::Process {
        Demand::Buffers.make();
        backends_buffer::flush()?;
    }
    account_of(owner).iter().for_each(|account| account.outbox.flush(None));
    Ok(())
}

/// What is in the backend's buffer counts as gone, since it takes none of the room from here on.
fn iflush(owner: Owner, new: &mut Request) -> Result {
    Demand::Buffers.make();
    let flushing = account_of(owner).map(|account| account.outbox.flushing(None));
    let is_over = move |_: &mut Status| flushing.iter().all(|is_flushed| is_flushed());
    *new = requests::create(&[], Until(is_over), false);
    Ok(())
}

pub fn buffer_flush() -> Result {
    flush(Owner::Process)
}

pub fn buffer_iflush(new: &mut Request) -> Result {
    iflush(Owner::Process, new)
}

pub fn forget(comm: Comm) -> Result {
    detach(Owner::Comm(comm), &mut AttachedBuffer(0), &mut 0)
}

pub fn forget_session(session: Session) -> Result {
    detach(Owner::Session(session), &mut AttachedBuffer(0), &mut 0)
}

/// Delivers the copies that are under way on one communicator, or on all.
pub fn deliver(only: Option<Comm>) {
    let accounts = Vec::from_iter(ACCOUNTS.lock().values().cloned());
    accounts.iter().for_each(|account| account.outbox.flush(only));
    outbox::COMMON.flush(only);
}

/// For when the program has ended all of MPI. The buffer stays attached, for a later session.
pub fn deliver_all() -> Result {
    deliver(None);
    if account_of(Owner::Process).is_some() {
        Demand::Buffers.make();
    }
    backends_buffer::detach()
}

fn of_comm(comm: Comm) -> Result<Owner> {
    MPI.comm_rank(comm, &mut 0).map(|()| Owner::Comm(comm))
}

fn of_session(session: Session) -> Result<Owner> {
    sessions::check(session).map(|()| Owner::Session(session))
}

macro_rules! buffers {
    ($kind:ty, $owner:ident: $attach:ident $detach:ident $flush:ident $iflush:ident) => {
        pub fn $attach(object: $kind, buffer: AttachedBuffer, size: impl Number) -> Result {
            attach($owner(object)?, buffer, size)
        }

        pub fn $detach(
            object: $kind,
            buffer: &mut AttachedBuffer,
            size: &mut impl Number,
        ) -> Result {
            detach($owner(object)?, buffer, size)
        }

        pub fn $flush(object: $kind) -> Result {
            flush($owner(object)?)
        }

        pub fn $iflush(object: $kind, new: &mut Request) -> Result {
            iflush($owner(object)?, new)
        }
    };
}
buffers!(Comm, of_comm: comm_attach_buffer comm_detach_buffer comm_flush_buffer comm_iflush_buffer);
buffers!(Session, of_session:
    session_attach_buffer session_detach_buffer session_flush_buffer session_iflush_buffer);
