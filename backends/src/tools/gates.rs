//! Lets a tool see the program's calls, and none that the front makes for its own purposes. The export
//! announces the function, and the next call of that function to the backend goes through the tool.
//!
//! Without a tool for a function, its entries stay as they are.

use super::binding::{has_tools, wrapper};
use crate::arch;
use std::cell::Cell;
use std::collections::BTreeMap;
use std::ffi::CStr;
use std::sync::{Mutex, OnceLock, PoisonError};

/// Several times as many as MPI has functions.
const THUNKS: usize = 4096;

/// The front may start and end the backend in other calls than the program's, as for sessions.
const ALWAYS_SEEN: [&CStr; 3] = [c"MPI_Init", c"MPI_Init_thread", c"MPI_Finalize"];

/// The front passes these calls on in their large-count form. That differs only in the width of an argument
/// that has a register to itself.
const WIDENED: [(&CStr, &CStr); 4] = [
    (c"MPI_Bsend", c"MPI_Bsend_c"),
    (c"MPI_Ibsend", c"MPI_Ibsend_c"),
    (c"MPI_Bsend_init", c"MPI_Bsend_init_c"),
    (c"MPI_Buffer_attach", c"MPI_Buffer_attach_c"),
];

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Gate {
    /// The tool's function.
    wrapper: usize,
    /// A stub, or the backend's function.
    next: usize,
    is_export: bool,
}

static GATES: [OnceLock<Gate>; THUNKS] = [const { OnceLock::new() }; THUNKS];

thread_local! {
    static ANNOUNCED: Cell<usize> = const { Cell::new(0) };
}

extern "C" fn pass(number: usize) -> usize {
    let Gate { wrapper, next, is_export } = *GATES[number].wait();
    let is_programs = !is_export && ANNOUNCED.get() == wrapper;
    if is_export || is_programs {
        ANNOUNCED.set(if is_export { wrapper } else { 0 });
    }
    if is_programs { wrapper } else { next }
}

#[unsafe(naked)]
unsafe extern "C" fn pass_and_jump() {
    crate::resolve_and_jump!(pass)
}

#[unsafe(naked)]
unsafe extern "C" fn thunks() {
    arch::thunks!(pass_and_jump, THUNKS)
}

fn thunk_for(gate: Gate) -> usize {
    static NUMBERS: Mutex<BTreeMap<Gate, usize>> = Mutex::new(BTreeMap::new());
    let mut numbers = NUMBERS.lock().unwrap_or_else(PoisonError::into_inner);
    let unused = numbers.len();
    let number = *numbers.entry(gate).or_insert(unused);
    GATES[number].get_or_init(|| gate);
    thunks as *const () as usize + number * arch::THUNK_BYTES
}

/// What the export of `name` jumps to, in place of `stub`.
pub fn announcing(name: impl FnOnce() -> &'static CStr, stub: usize) -> usize {
    let wrapper = has_tools().then(|| wrapper(name())).flatten();
    wrapper.map_or(stub, |wrapper| thunk_for(Gate { wrapper, next: stub, is_export: true }))
}

/// What the front calls in place of the backend's `function`.
pub fn gated(name: &CStr, function: usize) -> usize {
    if !has_tools() {
        return function;
    }
    if ALWAYS_SEEN.contains(&name) {
        return wrapper(name).unwrap_or(function);
    }
    let narrow = WIDENED.iter().find(|forms| forms.1 == name).map(|forms| forms.0);
    let wrappers = narrow.into_iter().chain([name]).filter_map(wrapper);
    wrappers.fold(function, |next, wrapper| thunk_for(Gate { wrapper, next, is_export: false }))
}
