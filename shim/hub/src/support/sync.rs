//! The two ways in which the hub keeps global state.

use std::cell::{Cell, UnsafeCell};
use std::ops::{Deref, DerefMut};
use std::sync::{Mutex, MutexGuard, PoisonError};

/// State that any thread may change. No lock may be held across a call into the backend or the program,
/// since any callback may call MPI, throw or jump.
#[derive(Default)]
pub struct Lock<T>(Mutex<T>);

pub struct Guard<'a, T>(MutexGuard<'a, T>);

thread_local! {
    /// How many locks this thread holds, in a debug build.
    static HELD: Cell<isize> = const { Cell::new(0) };
}

#[inline(always)]
fn count_locks(change: isize) {
    if cfg!(debug_assertions) {
        HELD.set(HELD.get() + change);
    }
}

#[inline(always)]
pub fn assert_unlocked() {
    debug_assert_eq!(HELD.get(), 0, "a lock is held across a call out of the hub");
}

impl<T> Lock<T> {
    pub const fn new(value: T) -> Self {
        Self(Mutex::new(value))
    }

    #[inline]
    pub fn lock(&self) -> Guard<'_, T> {
        count_locks(1);
        Guard(self.0.lock().unwrap_or_else(PoisonError::into_inner))
    }
}

impl<T> Drop for Guard<'_, T> {
    #[inline]
    fn drop(&mut self) {
        count_locks(-1);
    }
}

impl<T> Deref for Guard<'_, T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.0
    }
}

impl<T> DerefMut for Guard<'_, T> {
    fn deref_mut(&mut self) -> &mut T {
        &mut self.0
    }
}

/// State that is written while the backend is loaded or initialised, and only read after that.
/// Reading is a plain load, which the compiler can fold into other instructions.
#[repr(transparent)]
pub struct Settled<T>(UnsafeCell<T>);

// SAFETY: `set` keeps writes apart from reads.
unsafe impl<T: Send + Sync> Sync for Settled<T> {}

impl<T> Settled<T> {
    pub const fn new(value: T) -> Self {
        Self(UnsafeCell::new(value))
    }

    /// No other thread may be using it.
    pub unsafe fn set(&self, value: T) {
        *self.0.get() = value;
    }
}

impl<T> Deref for Settled<T> {
    type Target = T;

    #[inline(always)]
    fn deref(&self) -> &T {
        // SAFETY: as for `Sync`.
        unsafe { &*self.0.get() }
    }
}

/// A hash map that can be made in a `static`. Its keys are handles, which no attacker chooses.
pub type Map<K, V> = rustc_hash::FxHashMap<K, V>;

pub const fn map<K, V>() -> Map<K, V> {
    Map::with_hasher(rustc_hash::FxBuildHasher)
}

/// A place that holds these words for good. Equal ones share it.
pub fn lasting(words: [usize; 2]) -> &'static [usize; 2] {
    static PLACES: Lock<Map<[usize; 2], &'static [usize; 2]>> = Lock::new(map());
    PLACES.lock().entry(words).or_insert_with(|| Box::leak(Box::new(words)))
}

#[cfg(test)]
mod tests {
    #[test]
    #[should_panic = "a lock is held"]
    fn a_call_out_under_a_lock_is_noticed() {
        let lock = super::Lock::new(());
        let _held = lock.lock();
        super::assert_unlocked();
    }
}
