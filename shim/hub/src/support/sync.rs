//! The two ways in which the hub keeps global state.

use std::cell::UnsafeCell;
use std::ops::Deref;
use std::sync::{Mutex, MutexGuard, PoisonError};

/// State that any thread may change.
#[derive(Default)]
pub struct Lock<T>(Mutex<T>);

impl<T> Lock<T> {
    pub const fn new(value: T) -> Self {
        Self(Mutex::new(value))
    }

    pub fn lock(&self) -> MutexGuard<'_, T> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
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
pub type Map<K, V> =
    std::collections::HashMap<K, V, std::hash::BuildHasherDefault<std::hash::DefaultHasher>>;

pub const fn map<K, V>() -> Map<K, V> {
    Map::with_hasher(std::hash::BuildHasherDefault::new())
}

/// A place that holds these words for good. Equal ones share it.
pub fn lasting(words: [usize; 2]) -> &'static [usize; 2] {
    static PLACES: Lock<Map<[usize; 2], &'static [usize; 2]>> = Lock::new(map());
    PLACES.lock().entry(words).or_insert_with(|| Box::leak(Box::new(words)))
}
