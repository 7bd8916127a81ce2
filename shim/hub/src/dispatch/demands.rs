//! What a program has asked for that changes what calls cost from then on.

use super::exports::withdraw_exports_and;
use crate::support::atomic::{AtomicU8, Ordering};

#[derive(Clone, Copy, PartialEq)]
pub enum Demand {
    /// Buffered sends as in MPI 4.1, from a backend that lacks them.
    Buffers,
    /// The hub keeps a record of a datatype, or a reference to an object.
    References,
    /// The world model with fatal errors, in which one thread calls at a time.
    PlainStart,
    /// Anything through which an error may come to be returned.
    Errors,
}

static DEMANDS: AtomicU8 = AtomicU8::new(0);

impl Demand {
    #[inline(always)]
    pub fn is_made(self) -> bool {
        DEMANDS.load(Ordering::Acquire) & 1 << self as u8 != 0
    }

    /// No call that starts after this one has returned misses it.
    #[inline]
    pub fn make(self) {
        if !self.is_made() {
            withdraw_exports_and(|| _ = DEMANDS.fetch_or(1 << self as u8, Ordering::Release));
        }
    }
}
