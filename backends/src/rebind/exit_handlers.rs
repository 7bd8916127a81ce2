//! Holds back the backend's own exit handlers, so that it can still be ended after those of the program.

use super::Image;
use super::exposure::BACKEND;
use crate::arch;
use std::ffi::c_int;
use std::sync::{Mutex, PoisonError};

type Handler = (unsafe extern "C" fn(usize), usize);

static HELD: Mutex<Vec<Handler>> = Mutex::new(Vec::new());

extern "C" fn hold(function: unsafe extern "C" fn(usize), argument: usize) -> c_int {
    HELD.lock().unwrap_or_else(PoisonError::into_inner).push((function, argument));
    0
}

/// For those that the backend's main library registers from now on.
pub fn hold_exit_handlers() -> std::io::Result<()> {
    let dynamic = BACKEND.get().map(|(backend, _)| backend.dynamic());
    Image::select(|image| (Some(image.dynamic) == dynamic).then_some(image)).iter().try_for_each(
        |image| {
            let calls = image
                .references(&arch::ADDRESS_RELOCATIONS, |it| it.starts_with(b"__cxa_atexit\0"));
            image.rewrite(&calls, |_| Some(hold as *const () as usize))
        },
    )
}

pub fn run_exit_handlers() {
    let held = std::mem::take(&mut *HELD.lock().unwrap_or_else(PoisonError::into_inner));
    // SAFETY: the backend has asked for these calls, and the process is exiting.
    held.into_iter().rev().for_each(|(function, argument)| unsafe { function(argument) });
}
