//! The dispatch tables. Each has one slot for every function of the spec.

use super::functions::{ALL, COUNT, Function};
use crate::support::Settled;

/// The address of a function.
#[derive(Clone, Copy, PartialEq)]
#[repr(transparent)]
pub struct Entry(pub *const ());

// SAFETY: code is never written.
unsafe impl Send for Entry {}
unsafe impl Sync for Entry {}

impl Entry {
    pub const NONE: Self = Self(std::ptr::null());

    pub fn given(self) -> Option<Self> {
        (self != Self::NONE).then_some(self)
    }
}

/// It is filled once, while the backend is loaded.
pub struct Table(Settled<[Entry; COUNT]>);

impl Table {
    pub(crate) const fn empty() -> Self {
        Self(Settled::new([Entry::NONE; COUNT]))
    }

    #[inline(always)]
    pub fn entry(&self, function: Function) -> Entry {
        self.0[function as usize]
    }

    /// No export may lead to the table yet.
    pub(crate) unsafe fn fill(&self, entry: impl FnMut(Function) -> Entry) {
        self.0.set(ALL.map(entry));
    }
}

/// The backend's own functions, in its own ABI.
pub static BACKEND: Table = Table::empty();
/// A complete MPI in the canonical ABI: the backend's functions translated, or else filled in.
pub static MPI: Table = Table::empty();
/// What a front calls: the same with the chapters' corrections on top.
pub static HUB: Table = Table::empty();
