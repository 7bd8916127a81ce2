//! The table's memory on loom's atomics, and so small that a few handles collide and fill it.

use crate::table::ledger::Ledger;
use loom::sync::atomic::AtomicPtr;
pub use loom::sync::atomic::{AtomicU32, AtomicUsize};
use loom::sync::{Mutex, MutexGuard};

pub const RECENT_BITS: u32 = 1;
pub const RECENT_REQUEST_BITS: u32 = 1;

pub(super) struct Lock(Mutex<Ledger>);

impl Lock {
    pub(super) fn lock(&self) -> MutexGuard<'_, Ledger> {
        self.0.lock().unwrap()
    }
}

loom::lazy_static! {
    pub static ref SLOTS: AtomicPtr<AtomicUsize> =
        AtomicPtr::new(Box::into_raw(Box::<[AtomicUsize; 2]>::default()).cast());
    pub static ref CAPACITY: AtomicU32 = AtomicU32::new(2);
    pub static ref RECENT: [AtomicU32; 1 << RECENT_BITS] = Default::default();
    pub static ref RECENT_REQUESTS: [AtomicU32; 1 << RECENT_REQUEST_BITS] = Default::default();
    pub(super) static ref LEDGER: Lock = Lock(Mutex::new(Ledger::EMPTY));
}
