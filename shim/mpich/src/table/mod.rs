//! Gives short indices to canonical handles. Looking up takes no lock, in either direction.

// The tests run this file on loom's atomics.
#[cfg_attr(test, path = "model.rs")]
mod state;

use anympi_hub::abi::HandleKind;
use anympi_hub::support::{Map, map};
use state::{
    AtomicU32, AtomicUsize, CAPACITY, LEDGER, RECENT, RECENT_BITS, RECENT_REQUEST_BITS,
    RECENT_REQUESTS, SLOTS,
};
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};

/// What an index must stay below to fit a handle. MPICH itself has no more.
const MOST: usize = (1 << 26) - 1;

/// Hashes addresses that are 128 bytes apart to neighbours, so that a large pool of requests neither
/// collides nor misses the processor's cache. The second term tells apart handles that are numbers.
const IN_ORDER: u32 = (1 << 5) + (1 << 25);

/// The entry of a request or message stays for good, so it must not be that of another object with the same bits.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Key {
    is_request: bool,
    canonical: usize,
}

impl Key {
    #[inline(always)]
    pub fn new(kind: HandleKind, canonical: usize) -> Self {
        Self { is_request: matches!(kind, HandleKind::Request | HandleKind::Message), canonical }
    }

    #[inline(always)]
    fn cached(self) -> &'static AtomicU32 {
        let hash =
            |factor, bits| (self.canonical as u32).wrapping_mul(factor) as usize >> (32 - bits);
        match self.is_request {
            true => &RECENT_REQUESTS[hash(IN_ORDER, RECENT_REQUEST_BITS)],
            false => &RECENT[hash(0x9e37_79b1, RECENT_BITS)],
        }
    }
}

/// What only writers need.
struct Ledger {
    indices: Map<Key, usize>,
    references: Vec<usize>,
    vacant: Vec<usize>,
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
    let index = key.cached().load(Acquire) as usize;
    // SAFETY: the cache holds only 0 and indices that were in use.
    (unsafe { slot(index) }.load(Relaxed) == key.canonical).then_some(index)
}

/// The index of a handle. One that is new stays for good.
#[inline(always)]
pub fn intern(key: Key) -> usize {
    recent(key).unwrap_or_else(|| enter(key, 0))
}

/// The same, with a reference that [`release`] gives back.
pub fn acquire(key: Key) -> usize {
    enter(key, 1)
}

#[cold]
#[inline(never)]
fn enter(key: Key, references: usize) -> usize {
    let mut ledger = LEDGER.lock();
    let index = ledger.indices.get(&key).copied().unwrap_or_else(|| ledger.add(key));
    // SAFETY: the index is in use. It may have been released since.
    unsafe { slot(index) }.store(key.canonical, Relaxed);
    // Without any reference, the next release would remove it.
    ledger.references[index] = (ledger.references[index] + references).max(1);
    key.cached().store(index as u32, Release);
    index
}

/// Not for requests. The entry stays until the table is full, since the backend soon uses its address again.
pub fn release(index: usize) {
    let mut ledger = LEDGER.lock();
    let Some(references @ 1..) = ledger.references.get_mut(index) else { return };
    *references -= 1;
    if *references == 0 {
        // SAFETY: the index is in use.
        let key = Key { is_request: false, canonical: unsafe { slot(index) }.swap(0, Relaxed) };
        key.cached().store(0, Relaxed);
    }
}

impl Ledger {
    const EMPTY: Self = Self { indices: map(), references: Vec::new(), vacant: Vec::new() };

    fn add(&mut self, key: Key) -> usize {
        if self.vacant.is_empty() && self.references.len() == CAPACITY.load(Relaxed) as usize {
            self.sweep();
        }
        // Index 0 stays free, for the cache's empty entries to point to.
        let index = self.vacant.pop().unwrap_or(self.references.len().max(1));
        self.references.resize(self.references.len().max(index + 1), 0);
        if index == CAPACITY.load(Relaxed) as usize {
            assert!(index < MOST, "MPICH's ABI has no room for more than {MOST} live handles");
            let capacity = (2 * index).min(MOST);
            let copies = (0..capacity as u32).map(|old| AtomicUsize::new(get(old).unwrap_or(0)));
            SLOTS.store(copies.collect::<Vec<_>>().leak().as_mut_ptr(), Release);
            CAPACITY.store(capacity as u32, Release);
        }
        self.indices.insert(key, index);
        index
    }

    /// A table that is still mostly in use grows instead, so that sweeps stay rare.
    fn sweep(&mut self) {
        if 4 * self.references.iter().skip(1).filter(|&&it| it == 0).count()
            >= self.references.len()
        {
            let released = self.indices.extract_if(|_, index| self.references[*index] == 0);
            self.vacant.extend(released.map(|(_, index)| index));
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use HandleKind::{Datatype, Request};
    use loom::thread::spawn;

    /// Runs both in every order, after `first` has been entered, and gives them its index.
    fn race(first: Key, one: fn(usize), other: fn(usize)) {
        loom::model(move || {
            let index = acquire(first);
            let thread = spawn(move || other(index));
            one(index);
            thread.join().unwrap();
        });
    }

    fn assert_found(index: usize, canonical: usize) {
        assert_eq!(get(index as u32), Some(canonical));
    }

    #[test]
    fn lookups_hold_while_the_table_grows() {
        let look = |index| {
            assert_found(index, 0x1000);
            assert_found(intern(Key::new(Request, 0x2000)), 0x2000);
            assert_eq!(intern(Key::new(Datatype, 0x1000)), index);
        };
        race(Key::new(Datatype, 0x1000), look, |_| {
            [0x2000, 0x3000].into_iter().for_each(|new| {
                assert_found(intern(Key::new(Request, new)), new);
            });
        });
    }

    /// The backend frees an object before its entry is released, and may use its address at once.
    #[test]
    fn an_address_may_be_used_again_before_its_entry_is_released() {
        let freed = Key::new(Datatype, 0x1000);
        race(freed, release, |_| assert_found(intern(Key::new(Request, 0x1000)), 0x1000));
        race(freed, release, |_| assert_found(acquire(Key::new(Datatype, 0x1000)), 0x1000));
    }

    #[test]
    fn released_places_are_used_again() {
        loom::model(|| {
            for address in (0x1000..0x1100).step_by(16) {
                let key = Key::new(Datatype, address);
                assert_eq!(acquire(key), 1);
                release(1);
                assert_eq!((recent(key), get(1)), (None, Some(0)));
            }
        });
    }
}
