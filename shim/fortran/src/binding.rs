//! What sets one Fortran library apart from another.

use anympi_abi::{Abi, Word};
use anympi_bridge::blocks::Layout;

/// Fortran passes each argument as one.
pub type Address = *mut std::ffi::c_void;
pub type StatusInC<B> = <<B as Binding>::Abi as Abi>::Status;

/// A default `INTEGER` or `LOGICAL`.
pub trait Int: Copy + Eq + From<i32> + Into<i64> + 'static {
    const IS_WIDE: bool = size_of::<Self>() > size_of::<i32>();

    fn truncate(value: i64) -> Self;

    #[inline(always)]
    fn narrow(self) -> i32 {
        self.into() as i32
    }
}

impl Int for i32 {
    #[inline(always)]
    fn truncate(value: i64) -> Self {
        value as Self
    }
}

impl Int for i64 {
    #[inline(always)]
    fn truncate(value: i64) -> Self {
        value
    }
}

pub trait Binding: 'static {
    /// The front's.
    type Abi: Abi;
    type Int: Int;
    /// What holds a handle.
    type Handle: Int;
    type Status: Copy;
    const LAYOUT: &'static Layout;
    /// What the front adds to the canonical handle of an object.
    const OBJECT_BIT: usize = 0;
    const HAS_STATUS_OF_C: bool = true;
    /// Whether a handle is C's own, where it is otherwise the integer that `c2f` gives.
    const HAS_HANDLES_OF_C: bool = false;
    /// Whether it is `mpi_f08`, in the few functions where that matters beyond the buffers.
    const IS_MODERN: bool = false;

    fn status_to_c(status: &Self::Status) -> StatusInC<Self> {
        // SAFETY: a binding whose status is not C's has a method of its own.
        unsafe { std::mem::transmute_copy(status) }
    }

    fn status_from_c(status: &StatusInC<Self>) -> Self::Status {
        // SAFETY: as above.
        unsafe { std::mem::transmute_copy(status) }
    }
}

/// The front's handle from a word of any width.
#[inline(always)]
pub fn narrowed<B: Binding>(word: usize) -> usize {
    <B::Abi as Abi>::Handle::truncate(word).widen()
}
