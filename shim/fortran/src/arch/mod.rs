//! All that depends on the processor, in a file for each.

#[cfg_attr(target_arch = "x86_64", path = "x86_64.rs")]
#[cfg_attr(target_arch = "aarch64", path = "aarch64.rs")]
mod processor;

pub use processor::rarely;

pub type Rare = unsafe extern "C" fn(usize) -> usize;
