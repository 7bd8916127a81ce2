//! Operations that are made of other requests.

use super::references::Held;
use super::requests::{self, Operation};
use crate::prelude::*;
use std::any::Any;

/// Ends when all its parts have, with the first one's status and the first error.
pub struct Parts {
    parts: Vec<Request>,
    ended: usize,
    status: Status,
    _kept: Box<dyn Any>,
}

impl Parts {
    /// `kept` lives as long as the request.
    pub fn new(parts: Vec<Request>, kept: impl Any) -> Self {
        Self { parts, ended: 0, status: Status::EMPTY, _kept: Box::new(kept) }
    }
}

impl Operation for Parts {
    fn start(&mut self) -> Result {
        (self.ended, self.status) = (0, Status::EMPTY);
        self.parts.iter_mut().try_for_each(|part| MPI.start(part))
    }

    fn poll(&mut self) -> Option<Status> {
        while let Some(part) = self.parts.get_mut(self.ended) {
            let status = requests::test(part)?;
            if self.ended == 0 {
                self.status = status;
            } else if self.status.error == MPI_SUCCESS {
                self.status.error = status.error;
            }
            self.ended += 1;
        }
        Some(self.status)
    }

    fn cancel(&mut self) -> Result {
        self.parts[self.ended..].iter_mut().try_for_each(|part| MPI.cancel(part))
    }
}

impl Drop for Parts {
    fn drop(&mut self) {
        for part in self.parts.iter_mut().filter(|part| **part != MPI_REQUEST_NULL) {
            let _ = requests::free_any(part);
        }
    }
}

/// A request that acts as `inner` does, and keeps `kept` alive for as long as that may need it.
pub fn keep_with(inner: Request, persistent: bool, kept: impl Any) -> Request {
    if inner == MPI_REQUEST_NULL {
        return inner;
    }
    requests::create(Parts::new(vec![inner], kept), persistent)
}

/// A persistent operation that starts a nonblocking one each time.
pub struct Repeated<F> {
    begin: F,
    current: Request,
    _held: Held,
}

impl<F: FnMut(&mut Request) -> Result + 'static> Repeated<F> {
    pub fn request(held: Held, begin: F) -> Request {
        requests::create(Self { begin, current: MPI_REQUEST_NULL, _held: held }, true)
    }
}

impl<F: FnMut(&mut Request) -> Result + 'static> Operation for Repeated<F> {
    fn start(&mut self) -> Result {
        (self.begin)(&mut self.current)
    }

    fn poll(&mut self) -> Option<Status> {
        requests::test(&mut self.current)
    }
}

/// An operation that ends when its function gives a status.
pub struct Until<F>(pub F);

impl<F: FnMut() -> Option<Status> + 'static> Operation for Until<F> {
    fn poll(&mut self) -> Option<Status> {
        self.0()
    }
}
