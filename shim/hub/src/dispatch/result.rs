//! How hand-written code fails.

use anympi_abi::{Code, MPI_SUCCESS};

pub type Result<T = ()> = std::result::Result<T, Error>;

pub enum Error {
    /// A code that the right error handler has seen already. It is as wide as the other variant, so that a result
    /// is returned in registers.
    Raised(isize),
    /// An error class and its cause.
    New(Box<(Code, String)>),
}

impl Error {
    #[inline(always)]
    pub fn seen(code: Code) -> Self {
        Self::Raised(code.0 as isize)
    }

    #[cold]
    pub fn new(class: Code, cause: impl Into<String>) -> Self {
        Self::New(Box::new((class, cause.into())))
    }
}

/// The result of a call through one of the tables.
#[inline(always)]
pub fn raised(code: Code) -> Result {
    if code == MPI_SUCCESS { Ok(()) } else { Err(Error::seen(code)) }
}

/// Ends a process that cannot use MPI at all.
pub fn stop(reason: impl std::fmt::Display) -> ! {
    anympi_backends::settings::say(reason);
    // SAFETY: this flushes what the program has printed. Exit handlers might call MPI again.
    unsafe {
        libc::fflush(std::ptr::null_mut());
        libc::_exit(1)
    }
}
