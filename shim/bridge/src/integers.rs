//! The integers that stand for the program's objects, where they can be told without a call.

use anympi_abi::{HandleKind, PREDEFINED_LIMIT};
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

/// Keeps the backend's integers apart from the predefined ones.
pub const OFFSET: i32 = PREDEFINED_LIMIT as i32;
/// The handles of the hub's own are negative, and above any that MPICH gives to their kinds.
pub const LOWEST_OWN: i32 = -(1 << 26);

/// What the Open MPI front adds to the canonical handle of an object. No address has this bit.
pub const OPEN_MPI_OBJECT_BIT: usize = 1 << (usize::BITS - 1);

#[repr(C)]
pub struct Integers {
    /// The integers from [`OFFSET`] up to this are the backend's handles themselves.
    end_of_casts: AtomicUsize,
    /// The handles behind the lowest integers, by kind. Every integer that a program may use has been
    /// noted, so the entry of a live one is never stale.
    given: [[AtomicUsize; 1024]; HandleKind::ALL.len()],
}

impl Integers {
    pub const fn empty() -> Self {
        // SAFETY: it is all integers.
        unsafe { std::mem::zeroed() }
    }

    pub fn allow_casts(&self) {
        self.end_of_casts.store(LOWEST_OWN as u32 as usize, Relaxed);
    }

    /// Each canonical handle below this is its own integer, and the other way round.
    pub fn end_of_casts(&self) -> usize {
        self.end_of_casts.load(Relaxed)
    }

    #[inline(always)]
    fn entry(&self, kind: HandleKind, integer: i32) -> Option<&AtomicUsize> {
        self.given[kind as usize].get((integer as u32 as usize).wrapping_sub(OFFSET as usize))
    }

    #[inline(always)]
    pub fn note(&self, kind: HandleKind, integer: i32, canonical: usize) {
        // Threads share some requests, and must not all write the same line.
        if let Some(entry) = self.entry(kind, integer).filter(|it| it.load(Relaxed) != canonical) {
            entry.store(canonical, Relaxed);
        }
    }

    /// The canonical handle of a live object whose integer is no cast.
    #[inline(always)]
    pub fn known(&self, kind: HandleKind, integer: i32) -> Option<usize> {
        Some(self.entry(kind, integer)?.load(Relaxed)).filter(|&handle| handle != 0)
    }
}
