//! All of the auditor that depends on the processor, in a file for each.

#[cfg_attr(target_arch = "x86_64", path = "x86_64.rs")]
#[cfg_attr(target_arch = "aarch64", path = "aarch64.rs")]
mod processor;

pub(crate) use processor::*;

pub const THUNKS: usize = 2048;
pub const THUNK_BYTES: usize = 16;

macro_rules! thunks {
    ($target:path) => {
        core::arch::global_asm!(
            ".globl anympi_thunks; .hidden anympi_thunks; .balign 16; anympi_thunks:",
            ".set .Lindex, 0",
            ".rept {count}",
            $crate::arch::jump_with_index!(),
            ".balign {bytes}; .set .Lindex, .Lindex + 1",
            ".endr",
            count = const $crate::arch::THUNKS,
            bytes = const $crate::arch::THUNK_BYTES,
            target = sym $target,
        );
    };
}
pub(crate) use thunks;

/// A function without arguments that calls the target of [`thunks`] with `index`.
pub fn thunk(index: usize) -> usize {
    unsafe extern "C" {
        fn anympi_thunks();
    }
    anympi_thunks as *const () as usize + index * THUNK_BYTES
}
