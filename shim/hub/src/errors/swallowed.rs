//! Some backends return `MPI_SUCCESS` from a call whose error a handler function has seen. Our handlers
//! keep the code for the stub that has made the call.

use crate::prelude::*;
use std::cell::Cell;
use std::sync::atomic::{AtomicI32, Ordering};

/// How many threads have a code waiting, which spares the others a look at their own. It counts in
/// steps that no error code equals.
static WAITING: AtomicI32 = AtomicI32::new(0);
const STEP: i32 = -(1 << 12);

thread_local! {
    static CODE: Cell<Option<c_int>> = const { Cell::new(None) };
}

/// The last thing that a handler of ours does, with the backend's own code.
pub fn note(code: c_int) {
    if has_quirk(Quirk::SwallowsErrors) && CODE.replace(Some(code)).is_none() {
        WAITING.fetch_add(STEP, Ordering::Relaxed);
    }
}

/// False if the call has succeeded and no thread has a code waiting.
#[inline(always)]
pub fn is_doubtful(returned: c_int) -> bool {
    returned != WAITING.load(Ordering::Relaxed)
}

/// What the backend should have returned.
#[inline(always)]
pub fn recovered(returned: c_int) -> c_int {
    #[cold]
    #[inline(never)]
    fn take(returned: c_int) -> c_int {
        let Some(seen) = CODE.take() else { return returned };
        WAITING.fetch_sub(STEP, Ordering::Relaxed);
        if returned == 0 { seen } else { returned }
    }
    if WAITING.load(Ordering::Relaxed) == 0 { returned } else { take(returned) }
}
