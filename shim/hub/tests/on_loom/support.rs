//! The hub's `support` on loom, whose objects cannot be made in a `static`.

#[path = "../../src/support/words.rs"]
mod words;

use loom::lazy_static::Lazy;
use loom::sync::{Mutex, MutexGuard};
use std::marker::PhantomData;

pub fn words() -> words::Words {
    words::Words {
        start: atomic::AtomicPtr::new(std::ptr::dangling_mut()),
        length: 0.into(),
        capacity: 0.into(),
    }
}

pub struct Lock<T>(Lazy<Mutex<T>>);

/// The one lock holds an option, which starts empty.
impl<T: 'static> Lock<Option<T>> {
    pub const fn new(_empty: Option<std::convert::Infallible>) -> Self {
        Self(Lazy { init: Mutex::default, _p: PhantomData })
    }

    pub fn lock(&'static self) -> MutexGuard<'static, Option<T>> {
        self.0.get().lock().unwrap()
    }
}

pub mod atomic {
    use super::{Lazy, PhantomData};
    use loom::sync::atomic;
    pub use loom::sync::atomic::{AtomicPtr, AtomicUsize, Ordering};

    pub struct AtomicU8(Lazy<atomic::AtomicU8>);

    impl AtomicU8 {
        pub const fn new(first: u8) -> Self {
            assert!(first == 0);
            Self(Lazy { init: Default::default, _p: PhantomData })
        }

        pub fn load(&'static self, order: Ordering) -> u8 {
            self.0.get().load(order)
        }

        pub fn fetch_or(&'static self, bits: u8, order: Ordering) -> u8 {
            self.0.get().fetch_or(bits, order)
        }
    }
}
