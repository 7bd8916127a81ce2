//! Some backends return `MPI_SUCCESS` from a call whose error a handler function has seen. Our handlers
//! keep the code for the stub that has made the call.

use crate::dispatch::withdraw_exports;
use crate::prelude::*;
use std::cell::Cell;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};

static IS_WATCHING: AtomicBool = AtomicBool::new(false);
/// How many threads have a code waiting, which spares the others a look at their own.
static WAITING: AtomicUsize = AtomicUsize::new(0);

thread_local! {
    static CODE: Cell<Option<c_int>> = const { Cell::new(None) };
}

pub fn is_watching() -> bool {
    IS_WATCHING.load(Ordering::Relaxed)
}

/// Runs before the backend gets a handler of ours.
pub fn watch() {
    if has_quirk(Quirk::SwallowsErrors) && !IS_WATCHING.swap(true, Ordering::Relaxed) {
        withdraw_exports();
    }
}

/// The last thing that a handler of ours does, with the backend's own code.
pub fn note(code: c_int) {
    if is_watching() && CODE.replace(Some(code)).is_none() {
        WAITING.fetch_add(1, Ordering::Relaxed);
    }
}

/// What the backend should have returned.
#[inline(always)]
pub fn recovered(returned: c_int) -> c_int {
    #[cold]
    #[inline(never)]
    fn take(returned: c_int) -> c_int {
        let Some(seen) = CODE.take() else { return returned };
        WAITING.fetch_sub(1, Ordering::Relaxed);
        if returned == 0 { seen } else { returned }
    }
    if WAITING.load(Ordering::Relaxed) == 0 { returned } else { take(returned) }
}
