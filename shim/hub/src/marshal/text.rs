//! Strings that are written into a buffer sized by an ABI's limit.

use crate::dispatch::Codec;
use crate::dispatch::arguments::write_text;
use crate::prelude::*;

pub const fn limits<S: Codec>() -> &'static Limits {
    &S::Abi::DESCRIPTION.limits
}

/// Keeps the inner side from writing past a buffer that the outer side's limit has sized.
pub struct LimitedText {
    outer: *mut c_char,
    room: usize,
    /// Empty where the caller's buffer is large enough.
    spare: Vec<u8>,
}

impl LimitedText {
    #[inline]
    pub fn new(outer: *mut c_char, room: usize, needed: usize) -> Self {
        let spare = if needed > room && !outer.is_null() { vec![0; needed + 1] } else { vec![] };
        Self { outer, room, spare }
    }

    #[inline]
    pub fn inner(&mut self) -> *mut c_char {
        if self.spare.is_empty() { self.outer } else { self.spare.as_mut_ptr().cast() }
    }

    #[inline]
    pub unsafe fn finish(self, succeeded: bool, length: *mut c_int) {
        if let (true, Ok(text)) = (succeeded, CStr::from_bytes_until_nul(&self.spare)) {
            let written = write_text(text.to_bytes(), self.outer, self.room);
            if !length.is_null() {
                *length = written;
            }
        }
    }
}
