//! Keeps a window where the program has put it. UCX rounds the start of mapped memory down, and a backend that
//! takes that for the window's base reads and writes the wrong bytes.

use super::exposure::{BACKEND, redirect_in_backend};
use std::cell::Cell;
use std::ffi::{CStr, c_int};
use std::sync::LazyLock;

/// How `ucp_mem_map_params_t` and `ucp_mem_attr_t` both begin.
#[repr(C)]
struct Region {
    fields: u64,
    address: usize,
}

thread_local! {
    /// What the latest mapping was asked for, or 0 where UCX was to allocate.
    static GIVEN: Cell<usize> = const { Cell::new(0) };
}

const NAMES: [&CStr; 2] = [c"ucp_mem_map", c"ucp_mem_query"];

static REAL: LazyLock<[usize; 2]> = LazyLock::new(|| {
    let found = |name| BACKEND.get().and_then(|(backend, _)| backend.symbol(name));
    NAMES.map(|name| found(name).expect("the backend imports it").as_ptr().expose_provenance())
});

unsafe extern "C" fn map(context: usize, wanted: *const Region, new: usize) -> c_int {
    type Map = unsafe extern "C" fn(usize, *const Region, usize) -> c_int;
    // SAFETY: this is UCX's signature, and the backend always sets the address.
    unsafe {
        GIVEN.set((*wanted).address);
        std::mem::transmute::<usize, Map>(REAL[0])(context, wanted, new)
    }
}

unsafe extern "C" fn query(memory: usize, found: *mut Region) -> c_int {
    type Query = unsafe extern "C" fn(usize, *mut Region) -> c_int;
    // SAFETY: as above. The backend asks right after it has mapped the memory.
    unsafe {
        let status = std::mem::transmute::<usize, Query>(REAL[1])(memory, found);
        if let given @ 1.. = GIVEN.take() {
            (*found).address = given;
        }
        status
    }
}

/// Does nothing to a backend without UCX.
pub fn keep_window_bases() -> std::io::Result<()> {
    redirect_in_backend(c"ucp_mem_map", map as *const ())?;
    redirect_in_backend(c"ucp_mem_query", query as *const ())
}
