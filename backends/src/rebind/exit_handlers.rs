//! Holds back the backend's own exit handlers, so that it can still be ended after those of the program.

use super::exposure::redirect_in_backend;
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
    redirect_in_backend(c"__cxa_atexit", hold as *const ())
}

pub fn run_exit_handlers() {
    let held = std::mem::take(&mut *HELD.lock().unwrap_or_else(PoisonError::into_inner));
    // SAFETY: the backend has asked for these calls, and the process is exiting.
    held.into_iter().rev().for_each(|(function, argument)| unsafe { function(argument) });
}
