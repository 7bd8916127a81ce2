//! Changes the environment of a process whose other threads may be reading it.

use std::ffi::{CStr, CString, c_char};
use std::sync::atomic::{AtomicPtr, Ordering};
use std::sync::{Mutex, PoisonError};

unsafe extern "C" {
    static mut environ: *mut *const c_char;
}

/// Takes out the assignments that are `unwanted`, and adds `added`. `setenv` may free the list under a
/// reader, so this swaps in a new one and leaves the old.
pub(crate) fn edit(
    unwanted: impl Fn(&[u8]) -> bool,
    added: impl IntoIterator<Item = CString>,
) -> Vec<CString> {
    // A leak checker must still find each list once it has been replaced.
    static LISTS: Mutex<Vec<AtomicPtr<*const c_char>>> = Mutex::new(Vec::new());
    let mut lists = LISTS.lock().unwrap_or_else(PoisonError::into_inner);
    // SAFETY: the C library's variable is an aligned pointer to a list that ends with a null pointer.
    unsafe {
        let current = AtomicPtr::from_ptr(&raw mut environ);
        let old = current.load(Ordering::Acquire);
        let entries = (0..).take_while(|_| !old.is_null()).map(|index| *old.add(index));
        let (taken, kept): (Vec<_>, Vec<_>) = entries
            .take_while(|it| !it.is_null())
            .partition(|&it| unwanted(CStr::from_ptr(it).to_bytes()));
        let added = added.into_iter().map(|it| it.into_raw().cast_const());
        let new = kept.into_iter().chain(added).chain([std::ptr::null()]);
        let new = Vec::from_iter(new).leak().as_mut_ptr();
        current.store(new, Ordering::Release);
        lists.push(AtomicPtr::new(new));
        taken.into_iter().map(|it| CStr::from_ptr(it).into()).collect()
    }
}
