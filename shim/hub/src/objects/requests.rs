//! Requests that the hub emulates.
//!
//! No operation needs the hub to run for its peers to finish: each is handed to the backend whole
//! when it starts. So only the calls that are given such a request ever look at it.

use super::emulated;
use crate::prelude::*;
use crate::support::Slab;
use std::any::Any;
use std::collections::VecDeque;
use std::sync::Arc;

pub trait Operation: Any {
    /// Begins another round of a persistent operation.
    fn start(&mut self) -> Result {
        Ok(())
    }

    /// Gives the status once the operation has ended. An error in it has been raised.
    fn poll(&mut self) -> Option<Status>;

    fn cancel(&mut self) -> Result {
        Ok(())
    }
}

#[derive(Clone, Copy)]
pub enum State {
    Inactive,
    Active,
    Done(Status),
}

pub struct EmulatedRequest {
    pub state: State,
    persistent: bool,
    operation: Box<dyn Operation>,
}

// SAFETY: operations hold the addresses of buffers, which MPI lets any thread use.
unsafe impl Send for EmulatedRequest {}

type Place = Arc<Lock<EmulatedRequest>>;

static REQUESTS: Lock<Slab<Place>> = Lock::new(Slab::new());
/// Requests that were freed while active. What they hold must stay until they end.
static ORPHANS: Lock<VecDeque<Place>> = Lock::new(VecDeque::new());

pub fn create(operation: impl Operation, persistent: bool) -> Request {
    // Two for each new request keeps the list short at a constant cost.
    for _ in 0..2 {
        let oldest = ORPHANS.lock().pop_front();
        if let Some(orphan) = oldest.filter(|orphan| matches!(orphan.lock().poll(), State::Active))
        {
            ORPHANS.lock().push_back(orphan);
        }
    }
    let state = if persistent { State::Inactive } else { State::Active };
    let request = EmulatedRequest { state, persistent, operation: Box::new(operation) };
    emulated::handle(REQUESTS.lock().insert(Arc::new(Lock::new(request))))
}

pub fn invalid(cause: &str) -> Error {
    Error::new(MPI_ERR_REQUEST, format!("the request {cause}"))
}

pub fn with<T>(
    request: Request,
    work: impl FnOnce(&mut EmulatedRequest) -> Result<T>,
) -> Result<T> {
    let place = REQUESTS.lock().get(emulated::index(request)).cloned();
    work(&mut place.ok_or_else(|| invalid("is freed, or not of this kind"))?.lock())
}

pub fn poll(request: Request) -> Result<State> {
    with(request, |it| Ok(it.poll()))
}

/// Deallocates a finished request, or makes it inactive.
pub fn retire(request: &mut Request) -> Result {
    let persists = with(*request, |it| {
        it.state = State::Inactive;
        Ok(it.persistent)
    })?;
    if persists { Ok(()) } else { free(request) }
}

pub fn free(request: &mut Request) -> Result {
    let place =
        REQUESTS.lock().remove(emulated::index(*request)).ok_or_else(|| invalid("is freed"))?;
    *request = MPI_REQUEST_NULL;
    if matches!(place.lock().poll(), State::Active) {
        ORPHANS.lock().push_back(place);
    }
    Ok(())
}

impl EmulatedRequest {
    pub fn poll(&mut self) -> State {
        if let State::Active = self.state
            && let Some(status) = self.operation.poll()
        {
            self.state = State::Done(status);
        }
        self.state
    }

    pub fn start(&mut self) -> Result {
        if !matches!(self.state, State::Inactive) {
            return Err(invalid("is active already"));
        }
        self.operation.start().map(|()| self.state = State::Active)
    }

    pub fn cancel(&mut self) -> Result {
        if let State::Active = self.state { self.operation.cancel() } else { Ok(()) }
    }

    pub fn operation<T: Operation>(&mut self) -> Option<&mut T> {
        (self.operation.as_mut() as &mut dyn Any).downcast_mut()
    }
}

/// The backend's persistent requests. An inactive one shows the empty status, but so may a finished
/// request of another kind.
pub static PERSISTENT: Lock<Map<Request, ()>> = Lock::new(map());

/// Frees any request.
pub fn free_any(request: &mut Request) -> Result {
    PERSISTENT.lock().remove(request);
    MPI.request_free(request)
}

/// Tests any request, and gives its status, with any error in it, once it has ended.
pub fn test(request: &mut Request) -> Option<Status> {
    let (mut status, mut flag) = (Status::EMPTY, 0);
    // SAFETY: the status is a real one.
    match unsafe { MPI.test(request, &mut flag, &mut status) } {
        Ok(()) if flag == 0 => return None,
        Ok(()) => {}
        Err(error) => status.error = error.raise(Function::Test, 0),
    }
    Some(status)
}
