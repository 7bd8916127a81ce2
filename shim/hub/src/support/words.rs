//! A growing array that is read without a lock.

use super::atomic::{AtomicPtr, AtomicUsize};
use std::ptr::NonNull;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};

/// When it is full it is replaced by a copy of twice the size. The old one stays for its readers.
pub struct Words {
    pub(super) start: AtomicPtr<AtomicUsize>,
    /// Up to the last word that has been set.
    pub(super) length: AtomicUsize,
    pub(super) capacity: AtomicUsize,
}

impl Words {
    #[inline(always)]
    pub fn all(&self) -> &[AtomicUsize] {
        let length = self.length.load(Acquire);
        // SAFETY: a larger array is published before a length that needs it, and none is null or freed.
        unsafe {
            std::slice::from_raw_parts(
                NonNull::new_unchecked(self.start.load(Acquire)).as_ptr(),
                length,
            )
        }
    }

    /// What has never been set is 0.
    #[inline(always)]
    pub fn get(&self, index: usize) -> usize {
        self.all().get(index).map_or(0, |word| word.load(Relaxed))
    }

    /// Writers must take turns.
    pub unsafe fn set(&self, index: usize, word: usize) {
        if index >= self.capacity.load(Relaxed) {
            let capacity = 2 * index + 16;
            let copies = (0..capacity).map(|index| AtomicUsize::new(self.get(index)));
            // The last word leads a leak checker to the old array.
            let copies = copies.chain([AtomicUsize::new(self.start.load(Relaxed).addr())]);
            self.start.store(Vec::from_iter(copies).leak().as_mut_ptr(), Release);
            self.capacity.store(capacity, Relaxed);
        }
        (*self.start.load(Relaxed).add(index)).store(word, Relaxed);
        self.length.fetch_max(index + 1, Release);
    }
}
