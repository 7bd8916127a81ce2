//! Requests that the hub emulates. Each is a list of other requests, and an operation around them.
//!
//! No operation needs the hub to run for its peers to finish: each is handed to the backend whole
//! when it starts. So only the calls that are given such a request ever look at it. MPI lets one thread at a
//! time do that, so there is no lock.

use super::emulated;
use crate::prelude::*;
use crate::support::{Slab, Words};
use smallvec::SmallVec;
use std::any::Any;
use std::cell::Cell;

pub type Parts = [Cell<Request>];

pub trait Operation: Any {
    /// Begins another round of a persistent request.
    fn start(&self, parts: &Parts) -> Result {
        parts.iter().try_for_each(|part| change(part, |part| MPI.start(part)))
    }

    /// Runs once all parts have ended, with the first one's status and the first error. It runs again for as
    /// long as it gives `None`, and must then drive the backend. An error in the status has been raised.
    fn finish(&self, status: Status) -> Option<Status> {
        Some(status)
    }

    /// The request is freed before its end, and the backend may still read what the operation holds.
    fn abandon(self: Box<Self>, _parts: &Parts) {
        std::mem::forget(self);
    }
}

impl Operation for () {}

#[derive(Clone, Copy, PartialEq)]
enum Stage {
    Inactive,
    Active,
    Done,
}

#[derive(Clone, Copy)]
pub enum State {
    Inactive,
    Active,
    Done(Status),
}

/// Stands in [`EmulatedRequest::awaited`] for a request that has to be polled.
pub const MUST_POLL: Request = Request(0);

pub struct EmulatedRequest {
    /// What the backend's completion calls can be given in its place: the part that is to end next, or the
    /// null request while it is inactive.
    pub awaited: Cell<Request>,
    stage: Cell<Stage>,
    status: Cell<Status>,
    parts: SmallVec<[Cell<Request>; 2]>,
    ended: Cell<usize>,
    persistent: bool,
    operation: Box<dyn Operation>,
}

static ADDRESSES: Words = Words::new();
static PLACES: Lock<Slab<()>> = Lock::new(Slab::new());

pub fn create(
    parts: impl IntoIterator<Item = Request>,
    operation: impl Operation,
    persistent: bool,
) -> Request {
    let new = Box::leak(Box::new(EmulatedRequest {
        awaited: Cell::new(MPI_REQUEST_NULL),
        stage: Cell::new(Stage::Inactive),
        status: Cell::new(Status::EMPTY),
        parts: parts.into_iter().map(Cell::new).collect(),
        ended: Cell::new(0),
        persistent,
        operation: Box::new(operation),
    }));
    if !persistent {
        new.await_part(0);
    }
    let mut places = PLACES.lock();
    let index = places.insert(());
    // SAFETY: the lock is held.
    unsafe { ADDRESSES.set(index, std::ptr::from_mut(new).expose_provenance()) };
    emulated::handle(index)
}

#[cold]
pub fn invalid(cause: &str) -> Error {
    Error::new(MPI_ERR_REQUEST, format!("the request {cause}"))
}

/// It is good until the request is freed.
#[inline(always)]
pub fn find<'a>(request: Request) -> Result<&'a EmulatedRequest> {
    let address = ADDRESSES.get(emulated::index(request));
    // SAFETY: the table holds live requests alone.
    let found = unsafe { (address as *const EmulatedRequest).as_ref() };
    found.ok_or_else(|| invalid("is freed, or not of this kind"))
}

/// Deallocates a finished request, or makes it inactive.
pub fn retire(request: &mut Request) -> Result {
    let it = find(*request)?;
    it.stage.set(Stage::Inactive);
    it.awaited.set(MPI_REQUEST_NULL);
    if it.persistent { Ok(()) } else { free(request) }
}

pub fn free(request: &mut Request) -> Result {
    let it = find(*request)?;
    let is_active = it.stage.get() == Stage::Active && matches!(it.poll(false), State::Active);
    let index = emulated::index(std::mem::replace(request, MPI_REQUEST_NULL));
    let mut places = PLACES.lock();
    places.remove(index);
    // SAFETY: the lock is held, and the table had the only pointer to the box.
    let it = unsafe {
        let it = Box::from_raw(ADDRESSES.get(index) as *mut EmulatedRequest);
        ADDRESSES.set(index, 0);
        it
    };
    drop(places);
    if is_active {
        it.operation.abandon(&it.parts);
    }
    let mut left = it.parts.iter().map(Cell::get).filter(|&part| part != MPI_REQUEST_NULL);
    left.try_for_each(|mut part| MPI.request_free(&mut part))
}

impl EmulatedRequest {
    fn await_part(&self, position: usize) {
        let part = self.parts.get(position).map(Cell::get);
        let backends = part.filter(|part| !part.is_emulated() && *part != MPI_REQUEST_NULL);
        self.awaited.set(backends.unwrap_or(MUST_POLL));
        self.ended.set(position);
        self.stage.set(Stage::Active);
    }

    /// `left` is what the backend has left of the awaited part.
    pub fn note_end(&self, left: Request, status: Status) {
        let position = self.ended.get();
        self.parts[position].set(left);
        if position == 0 {
            self.status.set(status);
        } else if status.error != MPI_SUCCESS && self.status.get().error == MPI_SUCCESS {
            let mut first = self.status.get();
            first.error = status.error;
            self.status.set(first);
        }
        self.await_part(position + 1);
    }

    /// With `blocks`, it waits for the parts, though not for the operation.
    pub fn poll(&self, blocks: bool) -> State {
        match self.stage.get() {
            Stage::Inactive => return State::Inactive,
            Stage::Done => return State::Done(self.status.get()),
            Stage::Active => {}
        }
        while let Some(mut part) = self.parts.get(self.ended.get()).map(Cell::get) {
            let Some(status) = complete(&mut part, blocks) else { return State::Active };
            self.note_end(part, status);
        }
        let Some(status) = self.operation.finish(self.status.get()) else { return State::Active };
        self.status.set(status);
        self.stage.set(Stage::Done);
        State::Done(status)
    }

    pub fn start(&self) -> Result {
        if self.stage.get() != Stage::Inactive {
            return Err(invalid("is active already"));
        }
        self.status.set(Status::EMPTY);
        self.operation.start(&self.parts).map(|()| self.await_part(0))
    }

    pub fn cancel(&self) -> Result {
        let open = self.parts[self.ended.get()..].iter().map(Cell::get);
        let mut open =
            open.filter(|&it| it != MPI_REQUEST_NULL && self.stage.get() == Stage::Active);
        open.try_for_each(|mut part| MPI.cancel(&mut part))
    }

    /// Other threads may use the operation, as far as that bears it.
    pub fn operation<T: Operation>(&self) -> Option<&T> {
        (self.operation.as_ref() as &dyn Any).downcast_ref()
    }
}

pub fn change<T>(part: &Cell<Request>, call: impl FnOnce(&mut Request) -> T) -> T {
    let mut request = part.get();
    let result = call(&mut request);
    part.set(request);
    result
}

/// Tests or waits for any request. Gives its status, with any error in it, once it has ended.
#[inline]
pub fn complete(request: &mut Request, blocks: bool) -> Option<Status> {
    let (mut status, mut flag) = (Status::EMPTY, blocks.into());
    // SAFETY: the status is a real one.
    let result = unsafe {
        if blocks {
            MPI.wait(request, &mut status)
        } else {
            MPI.test(request, &mut flag, &mut status)
        }
    };
    match result {
        Ok(()) if flag == 0 => return None,
        Ok(()) => {}
        Err(error) => status.error = error.raise(Function::Test, 0),
    }
    Some(status)
}

/// Unlike a test, this leaves the request as it is, so several threads may ask at once.
pub fn has_ended(request: Request) -> bool {
    // SAFETY: the status is ignored.
    let asked = output(|flag| unsafe { MPI.request_get_status(request, flag, null_mut()) });
    !matches!(asked, Ok(0))
}

thread_local! {
    /// Set whenever the backend asks a generalized request for its status.
    pub static WAS_QUERIED: Cell<bool> = const { Cell::new(false) };
}
