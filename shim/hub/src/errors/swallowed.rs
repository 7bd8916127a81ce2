//! MPICH 4.3 and later return `MPI_SUCCESS` from a call whose error a handler function has seen. From
//! the first such handler on, each call to those backends is wrapped, to return the error all the same.

use crate::generated::recovering_entries;
use crate::prelude::*;
use crate::table::{COUNT, Entry, NATIVE, Table};
use std::cell::Cell;
use std::sync::Once;
use std::sync::atomic::{AtomicPtr, AtomicUsize, Ordering};

/// The backend's functions behind the wrappers.
static WRAPPED: Table = Table::empty();
/// How many threads have a code waiting, which spares the others a look at their own.
static WAITING: AtomicUsize = AtomicUsize::new(0);

thread_local! {
    static CODE: Cell<Option<c_int>> = const { Cell::new(None) };
}

pub fn may_happen() -> bool {
    anympi_backends::may_swallow_errors(library().vendor, library().release())
}

pub fn watch() {
    static ONCE: Once = Once::new();
    if !may_happen() {
        return;
    }
    // SAFETY: no wrapper runs before its entry is replaced. Other threads may be reading that entry,
    // and get the one function or the other.
    ONCE.call_once(|| unsafe {
        WRAPPED.0.settle(|table| *table = *NATIVE.0);
        let (entries, wrappers): (_, &[Entry; COUNT]) =
            (NATIVE.0.as_ptr().cast::<*mut ()>(), &const { recovering_entries() });
        for slot in
            (0..COUNT).filter(|&slot| WRAPPED.0[slot].given().and(wrappers[slot].given()).is_some())
        {
            AtomicPtr::from_ptr(entries.add(slot))
                .store(wrappers[slot].0.cast_mut(), Ordering::Release);
        }
    });
}

/// The last thing that a handler of ours does, with the backend's own code.
pub fn note(code: c_int) {
    if may_happen() && CODE.replace(Some(code)).is_none() {
        WAITING.fetch_add(1, Ordering::Relaxed);
    }
}

#[cold]
#[inline(never)]
fn recovered(returned: c_int) -> c_int {
    let Some(seen) = CODE.take() else { return returned };
    WAITING.fetch_sub(1, Ordering::Relaxed);
    if returned == 0 { seen } else { returned }
}

/// Runs `call` on the backend's function.
#[inline(always)]
pub fn recovering(function: Function, call: impl FnOnce(Entry) -> c_int) -> c_int {
    let returned = call(WRAPPED.entry(function));
    if WAITING.load(Ordering::Relaxed) == 0 { returned } else { recovered(returned) }
}
