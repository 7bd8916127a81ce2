//! A growing array that is read without a lock.

use super::atomic::{AtomicPtr, AtomicUsize};
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};

/// When it is full it is replaced by a copy of twice the size. The old one stays for its readers.
pub struct Words {
    pub(super) start: AtomicPtr<AtomicUsize>,
    pub(super) capacity: AtomicUsize,
}

impl Words {
    #[inline(always)]
    pub fn all(&self) -> &[AtomicUsize] {
        let capacity = self.capacity.load(Acquire);
        // SAFETY: a larger array is published before its capacity, and none is freed.
        unsafe { std::slice::from_raw_parts(self.start.load(Acquire), capacity) }
    }

    /// What has never been set is 0.
    #[inline(always)]
    pub fn get(&self, index: usize) -> usize {
        self.all().get(index).map_or(0, |word| word.load(Relaxed))
    }

    /// Writers must take turns.
    #[inline]
    pub unsafe fn set(&self, index: usize, word: usize) {
        if index >= self.all().len() {
            self.grow(2 * index + 16);
        }
        self.all()[index].store(word, Relaxed);
    }

    #[cold]
    fn grow(&self, capacity: usize) {
        let copies = (0..capacity).map(|index| AtomicUsize::new(self.get(index)));
        // The last word leads a leak checker to the old array.
        let copies = copies.chain([AtomicUsize::new(self.start.load(Relaxed).addr())]);
        self.start.store(Vec::from_iter(copies).leak().as_mut_ptr(), Release);
        self.capacity.store(capacity, Release);
    }
}
