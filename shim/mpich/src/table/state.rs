//! The table's memory.

use super::ledger::Ledger;
use anympi_hub::support::Lock;
use std::sync::atomic::AtomicPtr;
pub use std::sync::atomic::{AtomicU32, AtomicUsize};

pub const RECENT_BITS: u32 = 12;
pub const RECENT_REQUEST_BITS: u32 = 20;

static FIRST_SLOTS: [AtomicUsize; 256] = [const { AtomicUsize::new(0) }; _];
/// The canonical handles by index, with 0 for a free place. When this is full it is replaced by a copy
/// of twice the size. The old one stays, since other threads may still be reading it.
pub static SLOTS: AtomicPtr<AtomicUsize> = AtomicPtr::new(FIRST_SLOTS.as_ptr().cast_mut());
pub static CAPACITY: AtomicU32 = AtomicU32::new(FIRST_SLOTS.len() as u32);
/// A cache of the way back, by hash. An entry counts only if the slot agrees.
pub static RECENT: [AtomicU32; 1 << RECENT_BITS] = [const { AtomicU32::new(0) }; _];
/// The same for requests. Only the pages that are used take memory.
pub static RECENT_REQUESTS: [AtomicU32; 1 << RECENT_REQUEST_BITS] =
    [const { AtomicU32::new(0) }; _];
pub(super) static LEDGER: Lock<Ledger> = Lock::new(Ledger::EMPTY);
