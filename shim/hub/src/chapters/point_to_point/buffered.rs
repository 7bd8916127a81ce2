//! Buffered sends as in MPI 4.1.
//!
//! Messages are copied to memory of our own, and an attached buffer only sets how much of that may be
//! in use. No overhead is charged, so a buffer sized by any front's `MPI_BSEND_OVERHEAD` is enough.

use crate::chapters::datatypes::Packed;
use crate::objects::operations::{Parts, Repeated, Until};
use crate::objects::references::Held;
use crate::objects::{requests, sessions};
use crate::prelude::*;
use std::collections::VecDeque;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Owner {
    Process,
    Session(Session),
    Comm(Comm),
    /// Other fill-ins, which need no buffer.
    Hub,
}

impl Owner {
    /// We cannot tell which session a communicator came from, so all share the process's account.
    fn account(self) -> Self {
        if let Self::Session(_) = self { Self::Process } else { self }
    }
}

struct Message {
    serial: u64,
    request: Request,
    copy: Packed,
}

#[derive(Default)]
struct Account {
    /// The buffers that it draws on, with their sizes.
    buffers: Map<Owner, (AttachedBuffer, Count)>,
    messages: VecDeque<Message>,
    used: Count,
    sent: u64,
    /// How many messages were left after the last look at all of them.
    left_over: usize,
}

static ACCOUNTS: Lock<Map<Owner, Account>> = Lock::new(map());

fn with_account<T>(owner: Owner, work: impl FnOnce(&mut Account) -> T) -> T {
    let mut accounts = ACCOUNTS.lock();
    let account = accounts.entry(owner.account()).or_default();
    let result = work(account);
    if account.buffers.is_empty() && account.messages.is_empty() {
        accounts.remove(&owner.account());
    }
    result
}

impl Account {
    fn room(&self) -> Count {
        let size =
            |&(buffer, size): &_| if buffer == MPI_BUFFER_AUTOMATIC { Count::MAX } else { size };
        self.buffers.values().map(size).fold(0, Count::saturating_add) - self.used
    }

    /// Frees the oldest messages, as far as they have left.
    fn reap_oldest(&mut self) {
        while let Some(oldest) = self.messages.front_mut()
            && requests::test(&mut oldest.request).is_some()
        {
            self.used -= oldest.copy.length();
            self.messages.pop_front();
        }
    }

    fn reap_all(&mut self) {
        self.messages.retain_mut(|message| requests::test(&mut message.request).is_none());
        self.used = self.messages.iter().map(|message| message.copy.length()).sum();
        self.left_over = self.messages.len();
    }

    unsafe fn send(&mut self, copy: Packed, destination: Rank, tag: Tag, comm: Comm) -> Result {
        // One slow message must not keep all later ones, nor each send look at all earlier ones.
        if self.messages.len() > 2 * self.left_over {
            self.reap_all()
        } else {
            self.reap_oldest()
        }
        let request = copy.send(destination, tag, comm)?;
        self.sent += 1;
        self.used += copy.length();
        self.messages.push_back(Message { serial: self.sent, request, copy });
        Ok(())
    }
}

/// Sends a copy that needs no attached buffer.
pub unsafe fn send_for_hub(copy: Packed, destination: Rank, tag: Tag, comm: Comm) -> Result {
    with_account(Owner::Hub, |account| account.send(copy, destination, tag, comm))
}

pub unsafe fn bsend(
    data: *const c_void,
    count: impl Number,
    datatype: Datatype,
    destination: Rank,
    tag: Tag,
    comm: Comm,
) -> Result {
    if destination == MPI_PROC_NULL {
        return MPI.send_c(data, count.wide(), datatype, destination, tag, comm);
    }
    let copy = Packed::new(data, count.wide(), datatype, comm)?;
    let has_own = ACCOUNTS.lock().contains_key(&Owner::Comm(comm));
    with_account(if has_own { Owner::Comm(comm) } else { Owner::Process }, |account| {
        if copy.length() > account.room() {
            account.reap_all();
        }
        let (needed, room) = (copy.length(), account.room());
        if needed > room {
            let cause = format!("the message takes {needed} bytes, and the buffer has {room} free");
            return Err(Error::new(MPI_ERR_BUFFER, cause));
        }
        account.send(copy, destination, tag, comm)
    })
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
    bsend(data, count, datatype, destination, tag, comm)?;
    *new = requests::create(Parts::new(Vec::new(), ()), false);
    Ok(())
}

pub unsafe fn bsend_init(
    data: *const c_void,
    count: impl Number,
    datatype: Datatype,
    destination: Rank,
    tag: Tag,
    comm: Comm,
    new: &mut Request,
) -> Result {
    let count = count.wide();
    // The backend checks the arguments.
    MPI.send_init_c(data, count, datatype, destination, tag, comm, new)?;
    requests::free_any(new)?;
    let mut held = Held::default();
    held.hold(datatype);
    held.hold(comm);
    *new = Repeated::request(held, move |_| {
        MPI.bsend_c(data, count, datatype, destination, tag, comm)
    });
    Ok(())
}

fn attach(owner: Owner, buffer: AttachedBuffer, size: impl Number) -> Result {
    let size = if buffer == MPI_BUFFER_AUTOMATIC { 0 } else { size.wide() };
    with_account(owner, |account| match account.buffers.contains_key(&owner) {
        true => Err(Error::new(MPI_ERR_BUFFER, "a buffer is attached already")),
        false if size < 0 => Err(Error::new(MPI_ERR_ARG, "the size is negative")),
        false => {
            account.buffers.insert(owner, (buffer, size));
            Ok(())
        }
    })
}

/// Says when all that was sent until now has left.
fn flushing(owner: Owner) -> impl FnMut() -> bool {
    let latest = with_account(owner, |account| account.sent);
    move || {
        with_account(owner, |account| {
            account.reap_oldest();
            account.messages.front().is_none_or(|oldest| oldest.serial > latest)
        })
    }
}

fn flush(owner: Owner) -> Result {
    let mut is_flushed = flushing(owner);
    while !is_flushed() {}
    Ok(())
}

fn iflush(owner: Owner, new: &mut Request) -> Result {
    let mut is_flushed = flushing(owner);
    *new = requests::create(Until(move || is_flushed().then_some(Status::EMPTY)), false);
    Ok(())
}

fn detach<C: Number>(owner: Owner, buffer: &mut AttachedBuffer, size: &mut C) -> Result {
    let attached =
        ACCOUNTS.lock().get(&owner.account()).is_some_and(|a| a.buffers.contains_key(&owner));
    if attached {
        flush(owner)?;
    }
    let detached =
        with_account(owner, |account| account.buffers.remove(&owner)).unwrap_or_default();
    (*buffer, *size) = (detached.0, C::or_undefined(detached.1));
    Ok(())
}

pub fn forget(comm: Comm) -> Result {
    detach(Owner::Comm(comm), &mut AttachedBuffer(0), &mut 0)
}

pub fn forget_session(session: Session) -> Result {
    detach(Owner::Session(session), &mut AttachedBuffer(0), &mut 0)
}

pub fn flush_all() -> Result {
    let owners: Vec<_> = ACCOUNTS.lock().keys().copied().collect();
    owners.into_iter().try_for_each(flush)
}

fn of_comm(comm: Comm) -> Result<Owner> {
    MPI.comm_rank(comm, &mut 0).map(|()| Owner::Comm(comm))
}

fn of_session(session: Session) -> Result<Owner> {
    sessions::check(session).map(|()| Owner::Session(session))
}

macro_rules! buffers {
    (($($object:ident: $kind:ty)?) $owner:expr => $attach:ident $detach:ident $flush:ident $iflush:ident) => {
        pub fn $attach($($object: $kind,)? buffer: AttachedBuffer, size: impl Number) -> Result {
            attach($owner, buffer, size)
        }

        pub fn $detach($($object: $kind,)? buffer: &mut AttachedBuffer, size: &mut impl Number) -> Result {
            detach($owner, buffer, size)
        }

        pub fn $flush($($object: $kind)?) -> Result {
            flush($owner)
        }

        pub fn $iflush($($object: $kind,)? new: &mut Request) -> Result {
            iflush($owner, new)
        }
    };
}
buffers!(() Owner::Process => buffer_attach buffer_detach buffer_flush buffer_iflush);
buffers!((comm: Comm) of_comm(comm)? =>
    comm_attach_buffer comm_detach_buffer comm_flush_buffer comm_iflush_buffer);
buffers!((session: Session) of_session(session)? =>
    session_attach_buffer session_detach_buffer session_flush_buffer session_iflush_buffer);
