//! The table's memory on loom's atomics, and so small that a few handles collide and fill it.

use super::objects::{Ledger, Objects};
pub use loom::sync::atomic::{AtomicU16, AtomicU64, AtomicUsize};
use loom::sync::{Mutex, MutexGuard};
use std::array::from_fn;

pub const OBJECT_BITS: u32 = 2;
pub const RESERVED: usize = 2;
pub const KIND_STEP: usize = 0;
pub const RECENT_BITS: u32 = 1;
pub const FIRST_SWEEP: usize = 1;
pub const REQUEST_BITS: u32 = 1;

type Requests = [AtomicUsize; (1 << REQUEST_BITS) + 1];

pub(super) struct Lock(Mutex<Ledger>);

impl Lock {
    pub(super) fn lock(&self) -> MutexGuard<'_, Ledger> {
        self.0.lock().unwrap()
    }
}

fn no_objects() -> Objects {
    Objects { states: from_fn(|_| 0.into()), values: from_fn(|_| 0.into()) }
}

loom::lazy_static! {
    pub static ref FIRST_OBJECTS: Objects = no_objects();
    static ref LATER_OBJECTS: Objects = no_objects();
    pub static ref FIRST_REQUESTS: Requests = Default::default();
    static ref LATER_REQUESTS: [Requests; 2] = Default::default();
    pub static ref RECENT: [AtomicU16; 1 << RECENT_BITS] = Default::default();
    pub(super) static ref LEDGER: Lock = Lock(Mutex::new(Ledger::EMPTY));
}

pub fn objects(number: usize, _makes: bool) -> Option<&'static Objects> {
    [&*FIRST_OBJECTS, &*LATER_OBJECTS].get(number).copied()
}

pub fn requests(number: usize, _makes: bool) -> Option<&'static Requests> {
    [&*FIRST_REQUESTS, &LATER_REQUESTS[0], &LATER_REQUESTS[1]].get(number).copied()
}
