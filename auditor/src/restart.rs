//! Starts the process again, before any of the program's code has run.

use crate::settings::{self, value_in};
use crate::system::{self, Descriptor, joined};
use alloc::vec::Vec;
use core::ffi::CStr;

/// Returns if it cannot be done.
pub fn with(variable: &str, value: &[u8]) -> Option<()> {
    // valgrind would silently let the new process go.
    if settings::variable("LD_PRELOAD").windows(10).any(|part| part == b"vgpreload_") {
        return None;
    }
    // The loader has taken its own arguments out of `argv`, if it was started as a program.
    let line = Descriptor::open(c"/proc/self/cmdline", libc::O_RDONLY)?.read_to_end()?;
    let words = line.split_inclusive(|&byte| byte == 0).flat_map(CStr::from_bytes_with_nul);
    let assignment = joined(&[variable.as_bytes(), b"=", value]);
    let mut variables =
        Vec::from_iter(settings::environment().filter(|it| value_in(it, variable).is_none()));
    variables.push(&assignment);
    system::execute(&system::program_file()?, &Vec::from_iter(words), &variables);
    None
}
