//! The simplest operations of emulated requests.

use super::references::Held;
use super::requests::{Operation, Parts};
use crate::prelude::*;
use std::any::Any;

/// Holds what the backend may read for as long as the parts live.
pub struct Keep<T>(pub T);

impl<T: Any> Operation for Keep<T> {}

/// Ends when its function says so.
pub struct Until<F>(pub F);

impl<F: Fn(&mut Status) -> bool + 'static> Operation for Until<F> {
    fn finish(&self, status: &mut Status, _: bool) -> bool {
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

/// Puts the error of an operation's last step into its status, once the handler of `comm` has seen it. Gives true.
#[inline]
pub fn end_with(status: &mut Status, outcome: Result, function: Function, comm: Comm) -> bool {
    if let Err(error) = outcome {
        status.error = error.raise(function, comm.0);
    }
    true
}
