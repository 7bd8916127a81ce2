//! What Rust needs where there is no standard library.

use crate::system;
use core::alloc::{GlobalAlloc, Layout};

/// A mapping for each allocation. There are few, and this needs no lock.
struct Pages;

// SAFETY: a mapping is aligned to a page, which is enough for every type here.
unsafe impl GlobalAlloc for Pages {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        system::allocate(layout.size()).unwrap_or_default()
    }

    unsafe fn dealloc(&self, start: *mut u8, layout: Layout) {
        // SAFETY: `alloc` has mapped this.
        unsafe { system::unmap(start, layout.size()) }
    }
}

#[global_allocator]
static ALLOCATOR: Pages = Pages;

#[cfg(not(test))]
#[panic_handler]
fn panic(problem: &core::panic::PanicInfo) -> ! {
    system::stop(format_args!("the auditor has failed: {problem}"))
}
