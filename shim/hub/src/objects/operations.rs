//! The simplest operations of emulated requests.

use super::references::Held;
use super::requests::{Operation, Parts};
use crate::prelude::*;
use std::any::Any;

/// Holds what the backend may read for as long as the parts live.
pub struct Keep<T>(pub T);

impl<T: Any> Operation for Keep<T> {}

/// Ends when its function gives a status.
pub struct Until<F>(pub F);

impl<F: Fn(Status) -> Option<Status> + 'static> Operation for Until<F> {
    fn finish(&self, status: Status) -> Option<Status> {
        self.0(status)
    }

    fn abandon(self: Box<Self>, _: &Parts) {}
}

/// Starts its parts anew in each round.
pub struct Repeated<F>(#[expect(dead_code, reason = "it is only kept")] pub Held, pub F);

impl<F: Fn(&Parts) -> Result + 'static> Operation for Repeated<F> {
    fn start(&self, parts: &Parts) -> Result {
        self.1(parts)
    }
}

/// Puts the error of an operation's last step into its status, once the handler of `comm` has seen it.
pub fn with_outcome(mut status: Status, outcome: Result, function: Function, comm: Comm) -> Status {
    if let Err(error) = outcome {
        status.error = error.raise(function, comm.0);
    }
    status
}
