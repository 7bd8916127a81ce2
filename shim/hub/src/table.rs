//! The dispatch tables. Each has one slot for every function of the spec.

pub use crate::generated::{ALL, COUNT, FACTS, Function};
use crate::shared::Settled;
use anympi_abi::HandleKind;
use std::ffi::CStr;

/// The address of a function.
#[derive(Clone, Copy, PartialEq)]
#[repr(transparent)]
pub struct Entry(pub *const ());

// SAFETY: code is never written.
unsafe impl Sync for Entry {}

impl Entry {
    pub const NONE: Self = Self(std::ptr::null());

    pub fn given(self) -> Option<Self> {
        (self != Self::NONE).then_some(self)
    }
}

#[repr(transparent)]
pub struct Table(pub(crate) Settled<[Entry; COUNT]>);

impl Table {
    pub(crate) const fn empty() -> Self {
        Self(Settled::new([Entry::NONE; COUNT]))
    }

    #[inline(always)]
    pub fn entry(&self, function: Function) -> Entry {
        self.0[function as usize]
    }
}

/// The backend's own functions, in its own ABI.
pub static NATIVE: Table = Table::empty();
/// A complete MPI in the canonical ABI: the backend's functions translated, or else filled in.
pub static BACKEND: Table = Table::empty();
/// The same with the hub's behaviour on top.
pub static HUB: Table = Table::empty();
/// What the fronts call: the hub, or the functions that trace each call on its way there.
pub static ENTRANCE: Table = Table::empty();

pub struct Facts {
    pub name: &'static CStr,
    pub errors: ErrorsGo,
    pub relation: Relation,
    /// Whether there is no fill-in for it.
    pub needs_backend: bool,
    pub is_persistent_collective: bool,
}

/// Whose error handler takes a function's errors.
#[derive(Clone, Copy, PartialEq)]
pub enum ErrorsGo {
    /// The tool interface only returns them.
    Nowhere,
    ToFileNull,
    To(HandleKind),
    /// That of the communicator, window or file behind a request or message.
    ToOperation,
    ToDefault,
}

#[derive(Clone, Copy)]
pub enum Relation {
    None,
    /// This function serves where the backend lacks the one in question.
    StandIn(Function),
    /// The backend's function is used only if it has this one too.
    Needs(Function),
    /// The backend may have it under the prefix `MPIX_`.
    MpixTwin,
}

impl Function {
    pub fn facts(self) -> &'static Facts {
        &FACTS[self as usize]
    }

    pub fn name(self) -> &'static str {
        self.facts().name.to_str().unwrap_or_default()
    }
}
