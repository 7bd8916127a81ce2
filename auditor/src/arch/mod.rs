//! All of the auditor that depends on the processor, in a file for each.

#[cfg_attr(target_arch = "x86_64", path = "x86_64.rs")]
#[cfg_attr(target_arch = "aarch64", path = "aarch64.rs")]
mod processor;

pub(crate) use processor::*;

pub const THUNKS: usize = 2048;
pub const THUNK_BYTES: usize = 16;

/// A function without arguments that calls the target of [`thunks`] with `index`.
pub fn thunk(index: usize) -> usize {
    unsafe extern "C" {
        fn anympi_thunks();
    }
    anympi_thunks as *const () as usize + index * THUNK_BYTES
}
