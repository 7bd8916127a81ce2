//! Partitioned communication, on a channel.
//!
//! When it is made, a send picks a tag of its own and names it in a letter. Each round is then one
//! message with that tag, sent when the last partition is ready. The receiver may not have read the
//! letter while it blocks elsewhere, so the first round is sent from a copy and never waits for it.
//!
//! Any thread may mark a partition or ask about one, while another completes the request.

use crate::objects::channels::{Channel, Promise};
use crate::objects::copies::Packed;
use crate::objects::groups::{Members, translate};
use crate::objects::hidden::Data;
use crate::objects::operations::end_with;
use crate::objects::references::Held;
use crate::objects::requests::{self, Operation, Parts};
use crate::objects::{lineage, outbox};
use crate::prelude::*;
use std::cell::Cell;
use std::sync::Arc;
use std::sync::atomic::Ordering::{AcqRel, Acquire, Relaxed, Release};
use std::sync::atomic::{AtomicBool, AtomicUsize};

/// What both ends know of a transfer.
struct Transfer {
    data: Data,
    partitions: usize,
    /// The peer and tag as the program gave them.
    envelope: (Rank, Tag),
    comm: Comm,
    channel: Arc<Channel>,
    /// The peer in the channel.
    peer: Rank,
    /// The backend's persistent request, once one is needed.
    request: AtomicUsize,
    /// Whether this round has been handed to the backend.
    is_posted: AtomicBool,
    _held: Held,
}

impl Transfer {
    /// Also gives the subject of its letter.
    fn new(
        mut data: Data,
        partitions: c_int,
        envelope: (Rank, Tag),
        comm: Comm,
    ) -> Result<(Self, Vec<u8>)> {
        let total = data
            .count
            .checked_mul(partitions.into())
            .filter(|_| data.count.min(partitions.into()) >= 0);
        data.count =
            total.ok_or_else(|| Error::new(MPI_ERR_COUNT, "a count is negative or too large"))?;
        let is_null = data.start.is_null() && data.count > 0 && data.datatype.is_predefined();
        require(!is_null, MPI_ERR_BUFFER, "the buffer is a null pointer")?;
        require(envelope.1.0 >= 0, MPI_ERR_TAG, "the tag is negative or a wildcard")?;
        // SAFETY: no data moves. The backend only checks the arguments.
        unsafe {
            MPI.send_c(data.start, data.count, data.datatype, MPI_PROC_NULL, envelope.1, comm)?
        };
        let lineage::Route { channel, name } = lineage::route(comm)?;
        let peer = match envelope.0 {
            MPI_PROC_NULL => MPI_PROC_NULL,
            rank => translate(Members::peers(comm)?.0, rank, channel.comm)?,
        };
        let mut held = Held::default();
        held.hold(data.datatype);
        held.hold(comm);
        let subject = name.into_iter().chain([envelope.1.0.into()]).flat_map(i64::to_le_bytes);
        let (request, is_posted) = (MPI_REQUEST_NULL.0.into(), false.into());
        let partitions = partitions as usize;
        let new = Self {
            data,
            partitions,
            envelope,
            comm,
            channel,
            peer,
            request,
            is_posted,
            _held: held,
        };
        Ok((new, b"P".iter().copied().chain(subject).collect()))
    }

    fn request(&self) -> Request {
        Request(self.request.load(Relaxed))
    }

    #[cold]
    unsafe fn make_request(&self, is_send: bool, tag: Tag) -> Result<Request> {
        let (Data { start, count, datatype }, comm) = (self.data, self.channel.comm);
        output(|new| match is_send {
            true => MPI.send_init_c(start, count, datatype, self.peer, tag, comm, new),
            false => MPI.recv_init_c(start, count, datatype, self.peer, tag, comm, new),
        })
    }

    /// Only one thread does this in a round.
    #[inline(always)]
    unsafe fn post(&self, is_send: bool, tag: Tag) -> Result {
        let mut request = self.request();
        let made = match request {
            MPI_REQUEST_NULL => self.make_request(is_send, tag).map(|new| request = new),
            _ => Ok(()),
        };
        let started = made.and_then(|()| MPI.start(&mut request));
        self.request.store(request.0, Relaxed);
        self.is_posted.store(true, Release);
        started.map_err(Error::unseen)
    }

    #[inline(always)]
    fn finish(&self, status: &mut Status, blocks: bool, function: Function) -> bool {
        let mut request = self.request();
        // Another thread may be asking the backend about a receive, which it cannot do during a wait.
        let (wanted, blocks) = match function {
            Function::PrecvInit => (&raw mut *status, false),
            _ => (null_mut(), blocks),
        };
        // SAFETY: the status is a real one, or ignored.
        let ended = unsafe { requests::complete(&mut request, wanted, blocks) };
        if let Ok(false) = ended {
            return false;
        }
        self.request.store(request.0, Relaxed);
        (status.source, status.tag) = self.envelope;
        if self.peer == MPI_PROC_NULL {
            status.tag = MPI_ANY_TAG;
        }
        end_with(status, ended.map(drop).map_err(Error::unseen), function, self.comm)
    }

    #[inline]
    fn check(&self, partition: c_int) -> Result<usize> {
        let index = usize::try_from(partition).ok().filter(|&index| index < self.partitions);
        index.ok_or_else(|| Error::new(MPI_ERR_ARG, format!("there is no partition {partition}")))
    }

    #[cold]
    fn raise(&self, error: Error) -> Error {
        Error::seen(error.raise(Function::PsendInit, self.comm.0))
    }
}

impl Drop for Transfer {
    fn drop(&mut self) {
        if self.request() != MPI_REQUEST_NULL {
            let _ = MPI.request_free(&mut self.request());
        }
    }
}

struct Sender {
    transfer: Transfer,
    tag: Tag,
    /// All of them, while the request is not active.
    is_ready: Vec<AtomicBool>,
    unready: AtomicUsize,
    is_first_round: Cell<bool>,
}

impl Sender {
    #[inline(always)]
    fn send(&self) -> Result {
        // SAFETY: the buffer is the program's for as long as the request lives.
        if self.is_first_round.get() {
            self.send_copy()
        } else {
            unsafe { self.transfer.post(true, self.tag) }
        }
    }

    #[cold]
    fn send_copy(&self) -> Result {
        let Transfer { data, peer, channel, is_posted, .. } = &self.transfer;
        self.is_first_round.set(false);
        // SAFETY: as above.
        let copy = unsafe { Packed::new(*data, channel.comm) };
        let sent = copy.and_then(|it| outbox::COMMON.send(it, *peer, self.tag, channel.comm));
        is_posted.store(true, Release);
        sent.map_err(Error::unseen)
    }

    /// Threads mark partitions of their own, so only the count is contended.
    #[inline(always)]
    fn mark_ready(&self, low: c_int, high: c_int) -> Result {
        let all = &self.is_ready[self.transfer.check(low)?..=self.transfer.check(high)?];
        if let Some(offset) = all.iter().position(|it| it.load(Relaxed)) {
            let partition = low as usize + offset;
            let cause =
                format!("partition {partition} is ready already, or the request is not active");
            return Err(Error::new(MPI_ERR_REQUEST, cause));
        }
        all.iter().for_each(|it| it.store(true, Relaxed));
        if self.unready.fetch_sub(all.len(), AcqRel) == all.len() { self.send() } else { Ok(()) }
    }
}

impl Operation for Sender {
    fn start(&self, _: &Parts) -> Result {
        self.is_ready.iter().for_each(|it| it.store(false, Relaxed));
        self.unready.store(self.is_ready.len(), Relaxed);
        self.transfer.is_posted.store(false, Relaxed);
        if self.is_ready.is_empty() { self.send() } else { Ok(()) }
    }

    fn finish(&self, status: &mut Status, blocks: bool) -> bool {
        if self.transfer.is_posted.load(Acquire) {
            return self.transfer.finish(status, blocks, Function::PsendInit);
        }
        self.transfer.channel.drive();
        false
    }
}

impl Drop for Sender {
    fn drop(&mut self) {
        self.transfer.channel.give_back(self.tag);
    }
}

pub unsafe fn psend_init(
    start: *const c_void,
    partitions: c_int,
    count: Count,
    datatype: Datatype,
    destination: Rank,
    tag: Tag,
    comm: Comm,
    _: Info,
    new: &mut Request,
) -> Result {
    let data = Data { start: start.cast_mut(), count, datatype };
    let (transfer, subject) = Transfer::new(data, partitions, (destination, tag), comm)?;
    let tag = transfer.channel.take_tag()?;
    transfer.channel.post(transfer.peer, &subject, tag)?;
    let is_ready = (0..partitions).map(|_| true.into()).collect();
    let sender = Sender { transfer, tag, is_ready, unready: 0.into(), is_first_round: true.into() };
    *new = requests::create(&[], sender, true);
    Ok(())
}

#[inline(always)]
pub fn pready_range(low: c_int, high: c_int, request: Request) -> Result {
    let sender = requests::find(request)?.operation::<Sender>();
    let sender = sender.ok_or_else(|| requests::invalid("is no partitioned send"))?;
    if low > high {
        Ok(())
    } else {
        sender.mark_ready(low, high).map_err(|it| sender.transfer.raise(it))
    }
}

pub fn pready(partition: c_int, request: Request) -> Result {
    pready_range(partition, partition, request)
}

pub fn pready_list(_: c_int, partitions: &[c_int], request: Request) -> Result {
    // An empty range only checks the request.
    pready_range(1, 0, request)?;
    partitions.iter().try_for_each(|&partition| pready(partition, request))
}

struct Receiver {
    transfer: Transfer,
    tag: Promise,
    /// Whether the round still waits for a thread to post it.
    is_open: AtomicBool,
}

impl Receiver {
    /// Says whether the round is with the backend now.
    #[inline(always)]
    fn post_if_matched(&self) -> Result<bool> {
        if self.transfer.is_posted.load(Acquire) { Ok(true) } else { self.post_late() }
    }

    #[cold]
    fn post_late(&self) -> Result<bool> {
        if let Some(tag) = self.transfer.channel.look_for(&self.tag)?
            && self.is_open.swap(false, AcqRel)
        {
            // SAFETY: the buffer is the program's for as long as the request lives.
            unsafe { self.transfer.post(false, tag)? };
        }
        Ok(self.transfer.is_posted.load(Acquire))
    }
}

impl Operation for Receiver {
    fn start(&self, _: &Parts) -> Result {
        self.transfer.is_posted.store(false, Relaxed);
        if let Some(&tag) = self.tag.get() {
            // SAFETY: as above.
            return unsafe { self.transfer.post(false, tag) };
        }
        self.is_open.store(true, Release);
        self.post_late().map(drop)
    }

    fn finish(&self, status: &mut Status, blocks: bool) -> bool {
        match self.post_if_matched() {
            Ok(is_posted) => is_posted && self.transfer.finish(status, blocks, Function::PrecvInit),
            Err(error) => end_with(status, Err(error), Function::PrecvInit, self.transfer.comm),
        }
    }
}

pub fn precv_init(
    start: *mut c_void,
    partitions: c_int,
    count: Count,
    datatype: Datatype,
    source: Rank,
    tag: Tag,
    comm: Comm,
    _: Info,
    new: &mut Request,
) -> Result {
    let data = Data { start, count, datatype };
    let (transfer, subject) = Transfer::new(data, partitions, (source, tag), comm)?;
    let tag = match transfer.peer {
        MPI_PROC_NULL => Arc::new(tag.into()),
        peer => transfer.channel.expect(peer, subject),
    };
    // While it is not active, all has arrived.
    transfer.is_posted.store(true, Relaxed);
    *new = requests::create(&[], Receiver { transfer, tag, is_open: false.into() }, true);
    Ok(())
}

pub fn parrived(request: Request, partition: c_int, flag: &mut c_int) -> Result {
    *flag = 1;
    if request != MPI_REQUEST_NULL {
        let receiver = requests::find(request)?.operation::<Receiver>();
        let it = receiver.ok_or_else(|| requests::invalid("is no partitioned receive"))?;
        let posted = it.transfer.check(partition).and_then(|_| it.post_if_matched());
        let is_posted = posted.map_err(|error| it.transfer.raise(error))?;
        *flag = (is_posted && requests::has_ended(it.transfer.request())).into();
    }
    Ok(())
}

pub mod emulated {
    pub use super::{parrived, pready, pready_list, pready_range};
}
