//! Requests that the hub emulates. Each is a list of other requests, and an operation around them.
//!
//! No operation needs the hub to run for its peers to finish: each is handed to the backend whole
//! when it starts. So only the calls that are given such a request ever look at it. MPI lets one thread at a
//! time do that, so there is no lock.

use super::emulated;
use crate::prelude::*;
use crate::support::Words;
use std::any::{Any, TypeId};
use std::cell::{Cell, UnsafeCell};
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

pub type Parts = [Cell<Request>];

pub trait Operation: Any {
    /// Begins another round of a persistent request.
    fn start(&self, parts: &Parts) -> Result {
        parts.iter().try_for_each(|part| change(part, |part| MPI.start(part)))
    }

    /// Runs once all parts have ended, with the first one's status and the first error, which has been raised. It runs
    /// again for as long as it gives false, and must then drive the backend. It may wait if the call `blocks`.
    fn finish(&self, _status: &mut Status, _blocks: bool) -> bool {
        true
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
    ended: Cell<usize>,
    handle: Request,
    /// It changes only while nobody has the handle.
    content: UnsafeCell<Content>,
}

#[derive(Default)]
struct Content {
    parts: Vec<Cell<Request>>,
    persistent: bool,
    operation: Option<Box<dyn Operation>>,
}

/// A freed request keeps its place and its memory, for the next one.
static ADDRESSES: Words = Words::new();
/// The addresses of the freed ones, and how many there are in all.
static PLACES: Lock<(Vec<usize>, usize)> = Lock::new((Vec::new(), 0));

#[cold]
fn add_place(count: &mut usize) -> usize {
    let new = Box::into_raw(Box::new(EmulatedRequest {
        awaited: Cell::new(MUST_POLL),
        status: Cell::new(Status::EMPTY),
        stage: Cell::new(Stage::Freed),
        ended: Cell::new(0),
        handle: emulated::handle(*count),
        content: UnsafeCell::default(),
    }));
    // SAFETY: `count` is behind the lock.
    unsafe { ADDRESSES.set(*count, new.expose_provenance()) };
    *count += 1;
    new.addr()
}

#[inline(always)]
pub fn create<T: Operation>(parts: &[Request], operation: T, persistent: bool) -> Request {
    let address = {
        let (vacant, count) = &mut *PLACES.lock();
        vacant.pop().unwrap_or_else(|| add_place(count))
    };
    // SAFETY, for both: nobody else has this place.
    let new = unsafe { &*(address as *const EmulatedRequest) };
    let content = unsafe { &mut *new.content.get() };
    content.parts.clear();
    content.parts.extend(parts.iter().copied().map(Cell::new));
    content.persistent = persistent;
    if TypeId::of::<T>() != TypeId::of::<()>() {
        content.operation = Some(Box::new(operation));
    }
    new.rest();
    if !persistent {
        new.await_part(0, parts.first().copied());
    }
    new.handle
}

#[cold]
pub fn invalid(cause: &str) -> Error {
    Error::new(MPI_ERR_REQUEST, format!("the request {cause}"))
}

#[inline(always)]
fn among(addresses: &[AtomicUsize], request: Request) -> Option<&'static EmulatedRequest> {
    let address = addresses.get(emulated::index(request))?.load(Relaxed);
    // SAFETY: the places are added in order, and none is ever deallocated.
    Some(unsafe { &*(address as *const EmulatedRequest) })
}

/// It is good until the request is freed.
#[inline(always)]
pub fn find<'a>(request: Request) -> Result<&'a EmulatedRequest> {
    let live = among(ADDRESSES.all(), request).filter(|it| it.stage.get() != Stage::Freed);
    live.ok_or_else(|| invalid("is freed, or not of this kind"))
}

/// What the backend's completion calls can be given for any request that exists now.
#[inline(always)]
pub fn awaiting() -> impl Fn(Request) -> Request {
    let addresses = ADDRESSES.all();
    move |request| {
        let Some(it) = among(addresses, request) else {
            cold_path();
            return if request.is_emulated() { MUST_POLL } else { request };
        };
        it.awaited.get()
    }
}

pub fn free(request: &mut Request) -> Result {
    let it = find(*request)?;
    *request = MPI_REQUEST_NULL;
    let is_active = it.poll(false) == Stage::Active;
    // SAFETY: the program has given up the request.
    if let Some(operation) = unsafe { (*it.content.get()).operation.take_if(|_| is_active) } {
        operation.abandon(&it.content().parts);
    }
    let freed = it.free_parts();
    it.vacate();
    freed
}

impl EmulatedRequest {
    #[inline(always)]
    fn content(&self) -> &Content {
        // SAFETY: see the field.
        unsafe { &*self.content.get() }
    }

    #[inline(always)]
    fn rest(&self) {
        self.stage.set(Stage::Inactive);
        self.awaited.set(MPI_REQUEST_NULL);
        self.status.set(Status::EMPTY);
    }

    #[inline(always)]
    fn await_part(&self, position: usize, part: Option<Request>) {
        let backends = part.filter(|part| part.0 as isize >= PREDEFINED_LIMIT as isize);
        self.awaited.set(backends.unwrap_or(MUST_POLL));
        self.ended.set(position);
        self.stage.set(Stage::Active);
    }

    fn await_next(&self, position: usize) {
        self.await_part(position, self.content().parts.get(position).map(Cell::get));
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
        self.content().parts[self.ended.get()].set(left);
        if self.ended.get() == 0 {
            self.status.set(status);
        }
        result.unwrap_or_else(|error| self.note_error(error));
        self.await_next(self.ended.get() + 1);
    }

    /// With `blocks`, it waits for the parts, though perhaps not for the operation.
    #[inline(always)]
    pub fn poll(&self, blocks: bool) -> Stage {
        if self.stage.get() != Stage::Active {
            return self.stage.get();
        }
        let Content { parts, operation, .. } = self.content();
        while let Some(part) = parts.get(self.ended.get()) {
            let status = if self.ended.get() == 0 { self.status.as_ptr() } else { null_mut() };
            // SAFETY, for both: nothing else uses the cells during the call.
            match unsafe { complete(&mut *part.as_ptr(), status, blocks) } {
                Ok(false) => {
                    self.await_next(self.ended.get());
                    return Stage::Active;
                }
                Ok(true) => {}
                Err(error) => self.note_error(error),
            }
            self.ended.set(self.ended.get() + 1);
        }
        self.awaited.set(MUST_POLL);
        if operation
            .as_ref()
            .is_some_and(|it| !it.finish(unsafe { &mut *self.status.as_ptr() }, blocks))
        {
            return Stage::Active;
        }
        self.stage.set(Stage::Done);
        Stage::Done
    }

    #[inline(always)]
    pub fn start(&self) -> Result {
        if self.stage.get() != Stage::Inactive {
            return Err(invalid("is active already"));
        }
        let Content { parts, operation, .. } = self.content();
        operation.as_deref().unwrap_or(&()).start(parts).map(|()| self.await_next(0))
    }

    /// Frees a request that is not active, or readies it for another round.
    #[inline(always)]
    pub fn retire(&self, request: &mut Request) -> Result {
        if self.content().persistent {
            self.rest();
            return Ok(());
        }
        *request = MPI_REQUEST_NULL;
        // The backend has freed all parts but those that have failed.
        let freed = if self.status.get().error == MPI_SUCCESS { Ok(()) } else { self.free_parts() };
        self.vacate();
        freed
    }

    #[cold]
    fn free_parts(&self) -> Result {
        let mut left =
            self.content().parts.iter().map(Cell::get).filter(|&it| it != MPI_REQUEST_NULL);
        left.try_for_each(|mut part| MPI.request_free(&mut part))
    }

    #[inline(always)]
    fn vacate(&self) {
        self.stage.set(Stage::Freed);
        self.awaited.set(MUST_POLL);
        // SAFETY: the program has given up the request.
        drop(unsafe { (*self.content.get()).operation.take() });
        PLACES.lock().0.push(std::ptr::from_ref(self).expose_provenance());
    }

    pub fn cancel(&self) -> Result {
        let open = self.content().parts.iter().skip(self.ended.get()).map(Cell::get);
        let mut open =
            open.filter(|&it| it != MPI_REQUEST_NULL && self.stage.get() == Stage::Active);
        open.try_for_each(|mut part| MPI.cancel(&mut part))
    }

    /// Other threads may use the operation, as far as that bears it.
    #[inline(always)]
    pub fn operation<T: Operation>(&self) -> Option<&T> {
        (self.content().operation.as_deref()? as &dyn Any).downcast_ref()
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
