//! The front that this library stands on.

use anympi_bridge::{Integers, Services};
use std::sync::OnceLock;
use std::sync::atomic::{AtomicPtr, Ordering::Relaxed};

static SERVICES: OnceLock<&'static dyn Services> = OnceLock::new();
static INTEGERS: AtomicPtr<Integers> = AtomicPtr::new(std::ptr::null_mut());

pub fn connect(services: &'static dyn Services) {
    SERVICES.get_or_init(|| services);
    INTEGERS.store(std::ptr::from_ref(services.integers()).cast_mut(), Relaxed);
}

pub fn services() -> &'static dyn Services {
    *SERVICES.get().expect("the library's constructor has run")
}

#[inline(always)]
pub fn integers() -> &'static Integers {
    // SAFETY: the constructor has set it before any entry can run, so a plain load will do.
    unsafe { &**INTEGERS.as_ptr() }
}

/// Ends a process that would go on with wrong numbers.
pub fn stop(reason: impl std::fmt::Display) -> ! {
    services().stop(&reason.to_string())
}
