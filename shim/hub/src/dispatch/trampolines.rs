//! Gives a context to callbacks that have none: reduction functions and error handlers.
//!
//! There is one trampoline for each function of the program's, so their number is bounded, and none
//! has to be freed while the backend might still call it.

use super::{Error, Front, Result};
use crate::support::{Lock, Map, lasting, map};
use anympi_abi::{Callback, MPI_ERR_NO_MEM};
use anympi_backends::arch::{TRAMPOLINE_BYTES, trampoline};
use anympi_backends::rebind::page_size;
use std::io::Write;
use std::iter::StepBy;
use std::ops::Range;
use std::os::fd::{AsRawFd, FromRawFd};

/// A function whose fifth argument is its context.
pub type Target = *const ();

struct Trampolines {
    made: Map<[usize; 2], usize>,
    unused: Option<StepBy<Range<usize>>>,
}

static TRAMPOLINES: Lock<Trampolines> = Lock::new(Trampolines { made: map(), unused: None });

/// A function of the program's, with the front whose types it takes.
#[repr(C)]
pub struct Context {
    pub function: Callback,
    pub front: &'static Front,
}

impl Context {
    pub fn lasting(front: &'static Front, function: Callback) -> &'static Self {
        let words = lasting([function.0, std::ptr::from_ref(front).expose_provenance()]);
        // SAFETY: these are the two fields.
        unsafe { &*words.as_ptr().cast() }
    }
}

/// A function of up to four arguments that calls `target` with those and a [`Context`].
pub fn bind(target: Target, front: &'static Front, function: Callback) -> Result<Callback> {
    bind_word(target, std::ptr::from_ref(Context::lasting(front, function)).expose_provenance())
}

/// The same with any word for a context.
pub fn bind_word(target: Target, context: usize) -> Result<Callback> {
    let failure =
        |cause| Error::new(MPI_ERR_NO_MEM, format!("cannot map a page for callbacks: {cause}"));
    let words = [context, target.addr()];
    let mut all = TRAMPOLINES.lock();
    if let Some(&code) = all.made.get(&words) {
        return Ok(Callback(code));
    }
    let code = match all.unused.as_mut().and_then(Iterator::next) {
        Some(code) => code,
        None => {
            all.unused.insert(new_page().map_err(failure)?).next().expect("a page holds several")
        }
    };
    // SAFETY: each trampoline reads its two words one page further on, which stays writable.
    unsafe { ((code + page_size()) as *mut [usize; 2]).write(words) };
    all.made.insert(words, code);
    Ok(Callback(code))
}

/// Maps a page of trampolines and a page for their data. The code comes from a file in memory, since a process may
/// forbid that a page becomes executable.
fn new_page() -> std::io::Result<StepBy<Range<usize>>> {
    let page = page_size();
    let map = |start, length, access, flags, file| {
        // SAFETY: the mapping is new, or replaces a part of one that is.
        match unsafe { libc::mmap(start, length, access, libc::MAP_PRIVATE | flags, file, 0) } {
            libc::MAP_FAILED => Err(std::io::Error::last_os_error()),
            start => Ok(start),
        }
    };
    // SAFETY: the descriptor is new.
    let mut code = match unsafe { libc::memfd_create(c"anympi".as_ptr(), libc::MFD_CLOEXEC) } {
        -1 => return Err(std::io::Error::last_os_error()),
        descriptor => unsafe { std::fs::File::from_raw_fd(descriptor) },
    };
    code.write_all(&trampoline(page).repeat(page / TRAMPOLINE_BYTES))?;
    let writable = libc::PROT_READ | libc::PROT_WRITE;
    let start = map(std::ptr::null_mut(), 2 * page, writable, libc::MAP_ANONYMOUS, -1)?;
    map(start, page, libc::PROT_READ | libc::PROT_EXEC, libc::MAP_FIXED, code.as_raw_fd())?;
    Ok((start.addr()..start.addr() + page).step_by(TRAMPOLINE_BYTES))
}

#[cfg(test)]
mod tests {
    use super::*;

    extern "C" fn digits(a: usize, b: usize, c: usize, d: usize, context: usize) -> usize {
        (((context * 10 + a) * 10 + b) * 10 + c) * 10 + d
    }

    #[test]
    fn each_context_gets_its_own_function() {
        let bound =
            |context| bind_word(digits as Target, context).ok().expect("memory is to be had");
        for context in 0..10_000 {
            // SAFETY: this is `digits` without its last argument.
            let function: extern "C" fn(usize, usize, usize, usize) -> usize =
                unsafe { std::mem::transmute(bound(context)) };
            assert_eq!(function(1, 2, 3, 4), context * 10_000 + 1234);
        }
        assert_eq!(bound(7), bound(7));
    }
}
