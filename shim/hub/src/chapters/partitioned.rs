//! Partitioned communication, on the hidden communicator.
//!
//! When it is made, a send picks a tag of its own and names it in a header. Each round is then one
//! message with that tag, sent when the last partition is ready. The receiver may not have read the
//! header while it blocks elsewhere, so the first round is sent from a copy and never waits for it.

use super::datatypes::Packed;
use super::point_to_point::buffered::send_for_hub;
use crate::objects::groups::{Members, world_rank};
use crate::objects::references::Held;
use crate::objects::requests::{self, Operation, State};
use crate::objects::{hidden, identity};
use crate::prelude::*;
use std::collections::VecDeque;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, OnceLock};

/// What both ends know of a transfer.
struct Transfer {
    data: *mut c_void,
    partitions: usize,
    count: Count,
    datatype: Datatype,
    /// The peer and tag as the program gave them.
    envelope: (Rank, Tag),
    comm: Comm,
    /// The peer in the hidden communicator.
    peer: Rank,
    current: Request,
    _held: Held,
}

impl Transfer {
    fn new(
        data: *mut c_void,
        partitions: c_int,
        count: Count,
        datatype: Datatype,
        envelope: (Rank, Tag),
        comm: Comm,
    ) -> Result<Self> {
        let total = count.checked_mul(partitions.into()).filter(|_| count >= 0 && partitions >= 0);
        let count =
            total.ok_or_else(|| Error::new(MPI_ERR_COUNT, "a count is negative or too large"))?;
        hidden::world()?;
        let is_null = data.is_null() && count > 0 && datatype.is_predefined();
        require(!is_null, MPI_ERR_BUFFER, "the buffer is a null pointer")?;
        if envelope.1.0 < 0 {
            return Err(Error::new(MPI_ERR_TAG, "the tag is negative or a wildcard"));
        }
        // SAFETY: no data moves. The backend only checks the arguments.
        unsafe { MPI.send_c(data, count, datatype, MPI_PROC_NULL, envelope.1, comm)? };
        let peer = match envelope.0 {
            MPI_PROC_NULL => MPI_PROC_NULL,
            rank => world_rank(Members::peers(comm)?.0, rank)?,
        };
        let mut held = Held::default();
        held.hold(datatype);
        held.hold(comm);
        let (partitions, current) = (partitions as usize, MPI_REQUEST_NULL);
        Ok(Self { data, partitions, count, datatype, envelope, comm, peer, current, _held: held })
    }

    fn failure(&self, error: Error, function: Function) -> Status {
        let mut status = Status::EMPTY;
        status.error = error.unseen().raise(function, self.comm.0);
        status
    }

    fn poll(&mut self, function: Function) -> Option<Status> {
        let mut status = requests::test(&mut self.current)?;
        if status.error != MPI_SUCCESS {
            return Some(self.failure(Error::Raised(status.error), function));
        }
        (status.source, status.tag) = self.envelope;
        if self.peer == MPI_PROC_NULL {
            status.tag = MPI_ANY_TAG;
        }
        Some(status)
    }

    fn check(&self, partition: c_int) -> Result<usize> {
        let index = usize::try_from(partition).ok().filter(|&index| index < self.partitions);
        index.ok_or_else(|| Error::new(MPI_ERR_ARG, format!("there is no partition {partition}")))
    }
}

/// The communicator's identity, the program's tag, and the tag of the data.
type Header = [u64; 3];

struct Sender {
    transfer: Transfer,
    tag: Tag,
    is_ready: Vec<bool>,
    unready: usize,
    is_first_round: bool,
}

impl Sender {
    fn send_if_ready(&mut self) -> Result {
        let Transfer { data, count, datatype, peer, .. } = self.transfer;
        let world = hidden::world()?;
        // SAFETY: the buffer is the program's for as long as the request lives.
        let sent = unsafe {
            match self.unready {
                0 if std::mem::take(&mut self.is_first_round) => {
                    Packed::new(data, count, datatype, world)
                        .and_then(|copy| send_for_hub(copy, peer, self.tag, world))
                }
                0 => MPI.isend_c(
                    data,
                    count,
                    datatype,
                    peer,
                    self.tag,
                    world,
                    &mut self.transfer.current,
                ),
                _ => Ok(()),
            }
        };
        sent.map_err(Error::unseen)
    }
}

impl Operation for Sender {
    fn start(&mut self) -> Result {
        self.is_ready.fill(false);
        self.unready = self.transfer.partitions;
        self.send_if_ready()
    }

    fn poll(&mut self) -> Option<Status> {
        if self.unready > 0 { None } else { self.transfer.poll(Function::PsendInit) }
    }
}

/// Tags go round the whole range, so that none is used again while its messages may be under way.
unsafe fn next_data_tag() -> Result<Tag> {
    static USED: AtomicU64 = AtomicU64::new(0);
    let mut highest = null_mut();
    MPI.comm_get_attr(MPI_COMM_WORLD, MPI_TAG_UB, &mut highest, &mut 0)?;
    let range = (*highest.cast::<c_int>() - hidden::FIRST_DATA_TAG) as u64;
    Ok(Tag(hidden::FIRST_DATA_TAG + (USED.fetch_add(1, Ordering::Relaxed) % range) as c_int))
}

pub unsafe fn psend_init(
    data: *const c_void,
    partitions: c_int,
    count: Count,
    datatype: Datatype,
    destination: Rank,
    tag: Tag,
    comm: Comm,
    _: Info,
    new: &mut Request,
) -> Result {
    let transfer =
        Transfer::new(data.cast_mut(), partitions, count, datatype, (destination, tag), comm)?;
    let (world, data_tag) = (hidden::world()?, next_data_tag()?);
    let header: Header = [identity::of(comm)?, tag.0 as u64, data_tag.0 as u64];
    let header = Packed::new(header.as_ptr().cast(), header.len() as Count, MPI_UINT64_T, world)?;
    send_for_hub(header, transfer.peer, hidden::HEADER_TAG, world).map_err(Error::unseen)?;
    let is_ready = vec![false; transfer.partitions];
    *new = requests::create(
        Sender { transfer, tag: data_tag, is_ready, unready: 0, is_first_round: true },
        true,
    );
    Ok(())
}

fn mark_ready(partitions: impl IntoIterator<Item = c_int>, request: Request) -> Result {
    let mut comm = None;
    let marked = requests::with(request, |it| {
        let is_active = matches!(it.state, State::Active);
        let sender = it.operation::<Sender>().filter(|_| is_active);
        let sender = sender.ok_or_else(|| requests::invalid("is no active partitioned send"))?;
        comm = Some(sender.transfer.comm);
        for partition in partitions {
            if std::mem::replace(&mut sender.is_ready[sender.transfer.check(partition)?], true) {
                return Err(Error::new(
                    MPI_ERR_ARG,
                    format!("partition {partition} is ready already"),
                ));
            }
            sender.unready -= 1;
            sender.send_if_ready()?;
        }
        Ok(())
    });
    marked.map_err(|error| match comm {
        Some(comm) => Error::Raised(error.raise(Function::PsendInit, comm.0)),
        None => error,
    })
}

pub fn pready(partition: c_int, request: Request) -> Result {
    mark_ready([partition], request)
}

pub fn pready_range(low: c_int, high: c_int, request: Request) -> Result {
    mark_ready(low..=high, request)
}

pub fn pready_list(_: c_int, partitions: &[c_int], request: Request) -> Result {
    mark_ready(partitions.iter().copied(), request)
}

/// Where a receive finds the tag of its data, once the header has come.
type Promise = Arc<OnceLock<Tag>>;

/// By sender, communicator and tag: headers that wait for a receive, or receives that wait for one.
static UNMATCHED: Lock<Map<(Rank, u64, u64), VecDeque<Promise>>> = Lock::new(map());

/// Headers and receives are paired in the order in which they were made.
fn pair(
    unmatched: &mut Map<(Rank, u64, u64), VecDeque<Promise>>,
    key: (Rank, u64, u64),
    is_header: bool,
) -> Promise {
    let queue = unmatched.entry(key).or_default();
    if queue.front().is_none_or(|first| first.get().is_some() == is_header) {
        queue.push_back(Promise::default());
        return queue[queue.len() - 1].clone();
    }
    let partner = queue.pop_front().unwrap_or_default();
    if queue.is_empty() {
        unmatched.remove(&key);
    }
    partner
}

/// A probe passes over the data of all the headers before, so reading ahead would take quadratic time.
pub fn read_headers_until(is_done: impl Fn() -> bool) -> Result {
    let Ok(world) = hidden::world() else { return Ok(()) };
    let (mut unmatched, mut status, tag) = (UNMATCHED.lock(), Status::EMPTY, hidden::HEADER_TAG);
    // SAFETY: the status is a real one, and the buffer holds a header.
    unsafe {
        while !is_done()
            && output(|flag| MPI.iprobe(MPI_ANY_SOURCE, tag, world, flag, &mut status))? != 0
        {
            let mut header = Header::default();
            let (data, count) = (header.as_mut_ptr().cast(), header.len() as c_int);
            MPI.recv(data, count, MPI_UINT64_T, status.source, tag, world, null_mut())?;
            let promise = pair(&mut unmatched, (status.source, header[0], header[1]), true);
            promise.get_or_init(|| Tag(header[2] as c_int));
        }
    }
    Ok(())
}

struct Receiver {
    transfer: Transfer,
    tag: Promise,
    is_posted: bool,
}

impl Receiver {
    fn post_if_matched(&mut self) -> Result {
        if self.tag.get().is_none() {
            read_headers_until(|| self.tag.get().is_some())?;
        }
        if let Some(&tag) = self.tag.get() {
            let Transfer { data, count, datatype, peer, .. } = self.transfer;
            let (world, current) = (hidden::world()?, &mut self.transfer.current);
            // SAFETY: the buffer is the program's for as long as the request lives.
            unsafe { MPI.irecv_c(data, count, datatype, peer, tag, world, current)? };
            self.is_posted = true;
        }
        Ok(())
    }
}

impl Operation for Receiver {
    fn start(&mut self) -> Result {
        self.is_posted = false;
        self.post_if_matched().map_err(Error::unseen)
    }

    fn poll(&mut self) -> Option<Status> {
        if !self.is_posted
            && let Err(error) = self.post_if_matched()
        {
            return Some(self.transfer.failure(error, Function::PrecvInit));
        }
        if self.is_posted { self.transfer.poll(Function::PrecvInit) } else { None }
    }
}

pub fn precv_init(
    data: *mut c_void,
    partitions: c_int,
    count: Count,
    datatype: Datatype,
    source: Rank,
    tag: Tag,
    comm: Comm,
    _: Info,
    new: &mut Request,
) -> Result {
    let transfer = Transfer::new(data, partitions, count, datatype, (source, tag), comm)?;
    let tag = match transfer.peer {
        MPI_PROC_NULL => Arc::new(tag.into()),
        peer => pair(&mut UNMATCHED.lock(), (peer, identity::of(comm)?, tag.0 as u64), false),
    };
    *new = requests::create(Receiver { transfer, tag, is_posted: false }, true);
    Ok(())
}

pub fn parrived(request: Request, partition: c_int, flag: &mut c_int) -> Result {
    let is_pending = request != MPI_REQUEST_NULL
        && requests::with(request, |it| {
            let receiver = it.operation::<Receiver>();
            receiver
                .ok_or_else(|| requests::invalid("is no partitioned receive"))?
                .transfer
                .check(partition)?;
            Ok(matches!(it.poll(), State::Active))
        })?;
    *flag = (!is_pending).into();
    Ok(())
}

pub mod emulated {
    pub use super::{parrived, pready, pready_list, pready_range};
}
