//! The table's memory, in chunks. Only the pages that are used take any.

use super::MOST;
use super::objects::{Ledger, Objects};
use anympi_hub::support::Lock;
use std::sync::OnceLock;
pub use std::sync::atomic::{AtomicU16, AtomicU64, AtomicUsize};

pub const OBJECT_BITS: u32 = 16;
/// The low bits of MPICH's predefined handles stay below this.
pub const RESERVED: usize = 0x4000;
/// The distance between the places of two kinds' first predefined handles.
pub const KIND_STEP: usize = 16;
pub const RECENT_BITS: u32 = 12;
pub const FIRST_SWEEP: usize = 256;
pub const REQUEST_BITS: u32 = 20;

type Requests = [AtomicUsize; (1 << REQUEST_BITS) + 1];

// SAFETY, here and below: the chunks are all integers.
pub static FIRST_OBJECTS: Objects = unsafe { std::mem::zeroed() };
pub static FIRST_REQUESTS: Requests = unsafe { std::mem::zeroed() };
pub static RECENT: [AtomicU16; 1 << RECENT_BITS] = unsafe { std::mem::zeroed() };
pub(super) static LEDGER: Lock<Ledger> = Lock::new(Ledger::EMPTY);

/// A chunk that no handle has needed yet is made if `makes` is set.
fn later<T>(chunks: &[OnceLock<Box<T>>], number: usize, makes: bool) -> Option<&T> {
    let chunk = chunks.get(number)?;
    let zeroed = || unsafe { Box::new_zeroed().assume_init() };
    if makes { Some(chunk.get_or_init(zeroed)) } else { chunk.get().map(|it| &**it) }
}

pub fn objects(number: usize, makes: bool) -> Option<&'static Objects> {
    static LATER: [OnceLock<Box<Objects>>; MOST >> OBJECT_BITS] = [const { OnceLock::new() }; _];
    if number == 0 { Some(&FIRST_OBJECTS) } else { later(&LATER, number, makes) }
}

pub fn requests(number: usize, makes: bool) -> Option<&'static Requests> {
    static LATER: [OnceLock<Box<Requests>>; MOST >> REQUEST_BITS] = [const { OnceLock::new() }; _];
    if number == 0 { Some(&FIRST_REQUESTS) } else { later(&LATER, number, makes) }
}
