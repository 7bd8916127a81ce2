//! The table itself. Looking up takes no lock, in either direction.

use super::state::{
    AtomicU32, AtomicUsize, CAPACITY, LEDGER, RECENT, RECENT_BITS, RECENT_REQUEST_BITS,
    RECENT_REQUESTS, SLOTS,
};
use crate::table::ledger::{Entry, Key, Ledger};
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};

/// What an index must stay below to fit a handle. MPICH itself has no more.
const MOST: usize = (1 << 26) - 1;

/// Hashes addresses that are 128 bytes apart to neighbours, so that a large pool of requests neither
/// collides nor misses the processor's cache. The second term tells apart handles that are numbers.
const IN_ORDER: u32 = (1 << 5) + (1 << 25);

#[inline(always)]
fn cached(key: Key) -> &'static AtomicU32 {
    let hash = |factor, bits| (key.canonical as u32).wrapping_mul(factor) as usize >> (32 - bits);
    match key.is_request {
        true => &RECENT_REQUESTS[hash(IN_ORDER, RECENT_REQUEST_BITS)],
        false => &RECENT[hash(0x9e37_79b1, RECENT_BITS)],
    }
}

/// `index` must have been below the capacity before this call.
#[inline(always)]
unsafe fn slot(index: usize) -> &'static AtomicUsize {
    // SAFETY: a larger array is published before its capacity, and none is freed.
    unsafe { &*SLOTS.load(Acquire).add(index) }
}

#[inline(always)]
pub fn get(index: u32) -> Option<usize> {
    if index >= CAPACITY.load(Acquire) {
        return None;
    }
    // SAFETY: the index has just been checked.
    Some(unsafe { slot(index as usize) }.load(Relaxed))
}

/// The same for many handles, all of which were in the table before this call.
#[inline(always)]
pub fn snapshot() -> impl Fn(u32) -> Option<usize> {
    let (capacity, slots) = (CAPACITY.load(Acquire), SLOTS.load(Acquire));
    // SAFETY: as in `slot`.
    move |index| (index < capacity).then(|| unsafe { &*slots.add(index as usize) }.load(Relaxed))
}

/// The index of a handle, if it is in the table and was wanted lately.
#[inline(always)]
pub fn recent(key: Key) -> Option<usize> {
    let index = cached(key).load(Acquire) as usize;
    // SAFETY: the cache holds only 0 and indices that were in use.
    (unsafe { slot(index) }.load(Relaxed) == key.canonical).then_some(index)
}

/// The index of a handle. One that is new stays for good.
#[inline(always)]
pub fn intern(key: Key) -> usize {
    #[cold]
    #[inline(never)]
    fn slowly(key: Key) -> usize {
        enter(key, 0)
    }
    recent(key).unwrap_or_else(|| slowly(key))
}

/// The same, with a reference that [`release`] gives back.
#[inline(never)]
pub fn acquire(key: Key) -> usize {
    enter(key, 1)
}

#[inline(always)]
fn enter(key: Key, references: usize) -> usize {
    let mut ledger = LEDGER.lock();
    let latest = cached(key).load(Relaxed) as usize;
    let index = match ledger.entries.get(latest) {
        Some(entry) if entry.key == key => latest,
        _ => find_or_add(&mut ledger, key),
    };
    // SAFETY: the index is in use. It may have been released since.
    unsafe { slot(index) }.store(key.canonical, Relaxed);
    // Without any reference, the next release would remove it.
    let entry = &mut ledger.entries[index];
    entry.references = (entry.references + references).max(1);
    cached(key).store(index as u32, Release);
    index
}

/// Not for requests. The entry stays until the table is full, since the backend soon uses its address again.
pub fn release(index: usize) {
    let mut ledger = LEDGER.lock();
    let Some(Entry { references: references @ 1.., .. }) = ledger.entries.get_mut(index) else {
        return;
    };
    *references -= 1;
    if *references == 0 {
        // SAFETY: the index is in use.
        unsafe { slot(index) }.store(0, Relaxed);
    }
}

#[cold]
fn find_or_add(ledger: &mut Ledger, key: Key) -> usize {
    if let Some(&index) = ledger.indices.get(&key) {
        return index;
    }
    if ledger.vacant.is_empty() && ledger.entries.len() == CAPACITY.load(Relaxed) as usize {
        ledger.sweep(|swept| cached(swept).store(0, Relaxed));
    }
    // Index 0 stays free, for the cache's empty entries to point to.
    let index = ledger.vacant.pop().unwrap_or(ledger.entries.len().max(1));
    ledger.entries.resize(ledger.entries.len().max(index + 1), Entry::default());
    ledger.entries[index].key = key;
    if index == CAPACITY.load(Relaxed) as usize {
        assert!(index < MOST, "MPICH's ABI has no room for more than {MOST} live handles");
        let capacity = (2 * index).min(MOST);
        let copies = (0..capacity as u32).map(|old| AtomicUsize::new(get(old).unwrap_or(0)));
        SLOTS.store(copies.collect::<Vec<_>>().leak().as_mut_ptr(), Release);
        CAPACITY.store(capacity as u32, Release);
    }
    ledger.indices.insert(key, index);
    index
}
