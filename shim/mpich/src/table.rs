//! Gives short indices to canonical handles. Looking up takes no lock, in either direction.

use anympi_hub::shared::{Map, Shared, map};
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use std::sync::atomic::{AtomicPtr, AtomicU32, AtomicUsize};

/// What an index must stay below to fit a handle. MPICH itself has no more.
const MOST: usize = (1 << 26) - 1;
const RECENT_BITS: u32 = 12;

static FIRST_SLOTS: [AtomicUsize; 256] = [const { AtomicUsize::new(0) }; 256];
/// The canonical handles by index, with 0 for a free place. When this is full it is replaced by a copy
/// of twice the size. The old one stays, since other threads may still be reading it.
static SLOTS: AtomicPtr<AtomicUsize> = AtomicPtr::new(FIRST_SLOTS.as_ptr().cast_mut());
static CAPACITY: AtomicU32 = AtomicU32::new(FIRST_SLOTS.len() as u32);
/// A cache of the way back, by hash. An entry counts only if the slot agrees.
static RECENT: [AtomicU32; 1 << RECENT_BITS] = [const { AtomicU32::new(0) }; _];

/// What only writers need.
struct Ledger {
    indices: Map<usize, usize>,
    references: Vec<usize>,
    vacant: Vec<usize>,
}

static LEDGER: Shared<Ledger> =
    Shared::new(Ledger { indices: map(), references: Vec::new(), vacant: Vec::new() });

/// `index` must have been below the capacity before this call.
#[inline(always)]
unsafe fn slot(index: usize) -> &'static AtomicUsize {
    // SAFETY: a larger array is published before its capacity, and none is freed.
    unsafe { &*SLOTS.load(Acquire).add(index) }
}

#[inline(always)]
pub fn get(index: u32) -> Option<usize> {
    // SAFETY: the index has just been checked.
    (index < CAPACITY.load(Acquire)).then(|| unsafe { slot(index as usize) }.load(Relaxed))
}

#[inline(always)]
fn cached(canonical: usize) -> &'static AtomicU32 {
    &RECENT[((canonical as u32).wrapping_mul(0x9e37_79b1) >> (32 - RECENT_BITS)) as usize]
}

/// The index of a handle, if it is in the table and was wanted lately.
#[inline(always)]
pub fn recent(canonical: usize) -> Option<usize> {
    let index = cached(canonical).load(Acquire) as usize;
    // SAFETY: the cache holds only indices that were in use.
    (unsafe { slot(index) }.load(Relaxed) == canonical).then_some(index)
}

/// The index of a handle. One that is new stays for good.
#[inline(always)]
pub fn intern(canonical: usize) -> usize {
    recent(canonical).unwrap_or_else(|| enter(canonical, 0))
}

/// The same, with a reference that [`release`] gives back.
pub fn acquire(canonical: usize) -> usize {
    enter(canonical, 1)
}

#[cold]
#[inline(never)]
fn enter(canonical: usize, references: usize) -> usize {
    let mut ledger = LEDGER.lock();
    let index = ledger.indices.get(&canonical).copied().unwrap_or_else(|| ledger.add(canonical));
    // Without any reference, the next release would remove it.
    ledger.references[index] = (ledger.references[index] + references).max(1);
    cached(canonical).store(index as u32, Release);
    index
}

pub fn release(index: usize) {
    let mut ledger = LEDGER.lock();
    let Some(references @ 1..) = ledger.references.get_mut(index) else { return };
    *references -= 1;
    if *references == 0 {
        // SAFETY: the index is in use.
        let canonical = unsafe { slot(index) }.swap(0, Relaxed);
        ledger.indices.remove(&canonical);
        ledger.vacant.push(index);
    }
}

impl Ledger {
    fn add(&mut self, canonical: usize) -> usize {
        let index = self.vacant.pop().unwrap_or_else(|| {
            self.references.push(0);
            self.references.len() - 1
        });
        if index == CAPACITY.load(Relaxed) as usize {
            assert!(index < MOST, "MPICH's ABI has no room for more than {MOST} live handles");
            let capacity = (2 * index).min(MOST);
            let copies = (0..capacity as u32).map(|old| AtomicUsize::new(get(old).unwrap_or(0)));
            SLOTS.store(copies.collect::<Vec<_>>().leak().as_mut_ptr(), Release);
            CAPACITY.store(capacity as u32, Release);
        }
        // SAFETY: there is room now.
        unsafe { slot(index) }.store(canonical, Relaxed);
        self.indices.insert(canonical, index);
        index
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn threads_keep_their_handles_while_the_table_grows_and_places_are_reused() {
        const EACH: usize = 20_000;
        let work = |thread: usize| {
            let handles = (0..EACH).map(|n| (thread + 1) << 32 | n << 4);
            for _ in 0..3 {
                let entered: Vec<_> = handles.clone().map(|one| (one, acquire(one))).collect();
                for (canonical, index) in entered {
                    assert_eq!((acquire(canonical), intern(canonical)), (index, index));
                    release(index);
                    assert_eq!(get(index as u32), Some(canonical));
                    release(index);
                    assert_eq!(recent(canonical), None);
                }
            }
        };
        std::thread::scope(|scope| {
            (0..8).for_each(|thread| drop(scope.spawn(move || work(thread))))
        });
        let ledger = LEDGER.lock();
        assert!(ledger.indices.is_empty() && ledger.references.len() <= 8 * EACH);
    }
}
