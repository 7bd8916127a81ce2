//! Requests that the hub emulates. Each is a list of other requests, and an operation around them.
//!
//! No operation needs the hub to run for its peers to finish: each is handed to the backend whole
//! when it starts. So only the calls that are given such a request ever look at it. MPI lets one thread at a
//! time do that, so there is no lock.

use super::emulated;
use crate::prelude::*;
use crate::support::Words;
use std::any::Any;
use std::cell::Cell;
use std::sync::atomic::Ordering::Relaxed;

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
pub enum Stage {
    Inactive,
    Active,
    Done,
    Freed,
}

/// Stands in [`EmulatedRequest::awaited`] for a request that has to be polled.
pub const MUST_POLL: Request = Request(0);

pub struct EmulatedRequest {
    /// What the backend's completion calls can be given in its place: the part that is to end next, or the
    /// null request while it is inactive.
    pub awaited: Cell<Request>,
    /// That of the last round, until the request is retired.
    pub status: Cell<Status>,
    stage: Cell<Stage>,
    parts: Vec<Cell<Request>>,
    ended: Cell<usize>,
    persistent: bool,
    operation: Box<dyn Operation>,
}

/// A freed request keeps its place and its memory, for the next one.
static ADDRESSES: Words = Words::new();
/// The freed places, and how many there are in all.
static PLACES: Lock<(Vec<usize>, usize)> = Lock::new((Vec::new(), 0));

#[cold]
fn add_place(count: &mut usize) -> usize {
    let new = Box::into_raw(Box::new(EmulatedRequest {
        awaited: Cell::new(MUST_POLL),
        status: Cell::new(Status::EMPTY),
        stage: Cell::new(Stage::Freed),
        parts: Vec::new(),
        ended: Cell::new(0),
        persistent: false,
        operation: Box::new(()),
    }));
    // SAFETY: `count` is behind the lock.
    unsafe { ADDRESSES.set(*count, new.expose_provenance()) };
    std::mem::replace(count, *count + 1)
}

#[inline(always)]
pub fn create(parts: &[Request], operation: impl Operation, persistent: bool) -> Request {
    let (vacant, count) = &mut *PLACES.lock();
    let index = vacant.pop().unwrap_or_else(|| add_place(count));
    // SAFETY: nobody else has this place.
    let new = unsafe { &mut *(ADDRESSES.get(index) as *mut EmulatedRequest) };
    new.parts.extend(parts.iter().copied().map(Cell::new));
    // The operation that stands in a freed place owns nothing.
    std::mem::forget(std::mem::replace(&mut new.operation, Box::new(operation)));
    new.persistent = persistent;
    new.rest();
    if !persistent {
        new.await_part(0);
    }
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
    // SAFETY: no request in the table is ever deallocated.
    let found = unsafe { (address as *const EmulatedRequest).as_ref() };
    let live = found.filter(|it| it.stage.get() != Stage::Freed);
    live.ok_or_else(|| invalid("is freed, or not of this kind"))
}

/// What the backend's completion calls can be given for any request that exists now.
#[inline(always)]
pub fn awaiting() -> impl Fn(Request) -> Request {
    let addresses = ADDRESSES.all();
    move |request| match addresses.get(emulated::index(request)).map(|it| it.load(Relaxed)) {
        // SAFETY: as in `find`.
        Some(address @ 1..) => unsafe { (*(address as *const EmulatedRequest)).awaited.get() },
        _ if request.is_emulated() => MUST_POLL,
        _ => request,
    }
}

pub fn free(request: &mut Request) -> Result {
    let is_active = find(*request)?.poll(false) == Stage::Active;
    vacate(request, is_active)
}

/// For a request that has been found.
#[inline(always)]
fn vacate(request: &mut Request, is_active: bool) -> Result {
    let index = emulated::index(std::mem::replace(request, MPI_REQUEST_NULL));
    // SAFETY: the program has given up the request.
    let it = unsafe { &mut *(ADDRESSES.get(index) as *mut EmulatedRequest) };
    (it.stage, it.awaited) = (Stage::Freed.into(), MUST_POLL.into());
    let mut operation = Some(std::mem::replace(&mut it.operation, Box::new(())));
    if let Some(operation) = operation.take_if(|_| is_active) {
        operation.abandon(&it.parts);
    }
    let mut left = it.parts.iter().map(Cell::get).filter(|&part| part != MPI_REQUEST_NULL);
    let freed = left.try_for_each(|mut part| MPI.request_free(&mut part));
    it.parts.clear();
    PLACES.lock().0.push(index);
    freed
}

/// Frees a request that is not active, or readies it for another round.
#[inline(always)]
pub fn retire(request: &mut Request) -> Result {
    let it = find(*request)?;
    if !it.persistent {
        return vacate(request, false);
    }
    it.rest();
    Ok(())
}

impl EmulatedRequest {
    fn rest(&self) {
        self.stage.set(Stage::Inactive);
        self.awaited.set(MPI_REQUEST_NULL);
        self.status.set(Status::EMPTY);
    }

    fn await_part(&self, position: usize) {
        let part = self.parts.get(position).map(Cell::get);
        let backends = part.filter(|part| !part.is_emulated() && *part != MPI_REQUEST_NULL);
        self.awaited.set(backends.unwrap_or(MUST_POLL));
        self.ended.set(position);
        self.stage.set(Stage::Active);
    }

    #[cold]
    fn note_error(&self, error: Error) {
        let (code, mut status) = (error.raise(Function::Test, 0), self.status.get());
        if status.error == MPI_SUCCESS {
            status.error = code;
        }
        self.status.set(status);
    }

    /// `left` is what the backend has left of the awaited part.
    pub fn note_end(&self, left: Request, status: Status, result: Result) {
        self.parts[self.ended.get()].set(left);
        if self.ended.get() == 0 {
            self.status.set(status);
        }
        result.unwrap_or_else(|error| self.note_error(error));
        self.await_part(self.ended.get() + 1);
    }

    /// With `blocks`, it waits for the parts, though not for the operation.
    #[inline(always)]
    pub fn poll(&self, blocks: bool) -> Stage {
        if self.stage.get() == Stage::Active {
            self.advance(blocks);
        }
        self.stage.get()
    }

    fn advance(&self, blocks: bool) {
        for (position, part) in self.parts.iter().enumerate().skip(self.ended.get()) {
            let status = if position == 0 { self.status.as_ptr() } else { null_mut() };
            // SAFETY: nothing else uses the two cells during the call.
            match unsafe { complete(&mut *part.as_ptr(), status, blocks) } {
                Ok(false) => return self.await_part(position),
                Ok(true) => {}
                Err(error) => self.note_error(error),
            }
        }
        self.await_part(self.parts.len());
        if let Some(status) = self.operation.finish(self.status.get()) {
            self.status.set(status);
            self.stage.set(Stage::Done);
        }
    }

    pub fn start(&self) -> Result {
        if self.stage.get() != Stage::Inactive {
            return Err(invalid("is active already"));
        }
        self.operation.start(&self.parts).map(|()| self.await_part(0))
    }

    pub fn cancel(&self) -> Result {
        let open = self.parts.iter().skip(self.ended.get()).map(Cell::get);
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

/// Tests or waits for any request, and says whether it has ended. One that fails has.
#[inline(always)]
pub unsafe fn complete(request: &mut Request, status: *mut Status, blocks: bool) -> Result<bool> {
    match blocks {
        true => MPI.wait(request, status).map(|()| true),
        false => output(|flag| MPI.test(request, flag, status)).map(|flag| flag != 0),
    }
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
