//! The two ways in which the hub keeps global state.

use std::cell::UnsafeCell;
use std::ops::Deref;
use std::sync::{Mutex, MutexGuard, PoisonError};

/// State that any thread may change.
#[derive(Default)]
pub struct Shared<T>(Mutex<T>);

impl<T> Shared<T> {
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

// SAFETY: `settle` keeps writes apart from reads.
unsafe impl<T> Sync for Settled<T> {}

impl<T> Settled<T> {
    pub const fn new(value: T) -> Self {
        Self(UnsafeCell::new(value))
    }

    pub fn as_ptr(&self) -> *mut T {
        self.0.get()
    }

    /// No other thread may be using what `change` writes.
    pub unsafe fn settle(&self, change: impl FnOnce(&mut T)) {
        change(&mut *self.0.get());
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

/// A place that holds `value` for good. Each value gets one.
pub fn lasting(value: usize) -> &'static usize {
    static PLACES: Shared<Map<usize, &'static usize>> = Shared::new(map());
    PLACES.lock().entry(value).or_insert_with(|| Box::leak(Box::new(value)))
}
