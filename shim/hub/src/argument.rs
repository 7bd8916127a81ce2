//! Turns the caller's pointers into references and slices.

use crate::errors::null_pointer;
use crate::prelude::*;

/// An integer that is wider in a function's large-count form.
pub trait Number: Copy + 'static {
    /// Whether this is `MPI_Count`.
    const IS_LARGE: bool;

    fn wide(self) -> Count;
    fn fitted(wide: Count) -> Option<Self>;

    /// What the standard gives for a result that does not fit.
    fn or_undefined(wide: Count) -> Self;
}

macro_rules! numbers {
    ($($number:ty: $is_large:literal),*) => {$(
        impl Number for $number {
            const IS_LARGE: bool = $is_large;

            #[inline]
            fn wide(self) -> Count {
                self as Count
            }

            #[inline]
            fn fitted(wide: Count) -> Option<Self> {
                wide.try_into().ok()
            }

            fn or_undefined(wide: Count) -> Self {
                Self::fitted(wide).unwrap_or(MPI_UNDEFINED as Self)
            }
        }
    )*};
}
numbers!(c_int: false, Aint: false, Count: true);

#[inline]
pub unsafe fn reference<'a, T>(pointer: *const T, name: &str) -> Result<&'a T> {
    pointer.as_ref().ok_or_else(|| null_pointer(name))
}

#[inline]
pub unsafe fn reference_mut<'a, T>(pointer: *mut T, name: &str) -> Result<&'a mut T> {
    pointer.as_mut().ok_or_else(|| null_pointer(name))
}

pub unsafe fn string<'a>(pointer: *const c_char, name: &str) -> Result<&'a CStr> {
    Ok(CStr::from_ptr(reference(pointer, name)?))
}

/// An empty array may be a null pointer.
fn extent<T>(pointer: *const T, length: impl Number, name: &str) -> Result<(*mut T, usize)> {
    match usize::try_from(length.wide()) {
        Ok(0) => Ok((std::ptr::dangling_mut(), 0)),
        Ok(_) if pointer.is_null() => Err(null_pointer(name)),
        Ok(length) => Ok((pointer.cast_mut(), length)),
        Err(_) => Err(Error::new(MPI_ERR_COUNT, format!("the length of {name} is negative"))),
    }
}

pub unsafe fn slice<'a, T>(pointer: *const T, length: impl Number, name: &str) -> Result<&'a [T]> {
    let (start, length) = extent(pointer, length, name)?;
    Ok(std::slice::from_raw_parts(start, length))
}

pub unsafe fn slice_mut<'a, T>(
    pointer: *mut T,
    length: impl Number,
    name: &str,
) -> Result<&'a mut [T]> {
    let (start, length) = extent(pointer, length, name)?;
    Ok(std::slice::from_raw_parts_mut(start, length))
}

/// Runs a call that has one output, and gives that.
#[inline]
pub fn output<T: Default>(call: impl FnOnce(&mut T) -> Result) -> Result<T> {
    let mut value = T::default();
    call(&mut value).map(|()| value)
}

pub fn require(holds: bool, class: Code, cause: &str) -> Result {
    if holds { Ok(()) } else { Err(Error::new(class, cause)) }
}

pub fn require_member(group: Group, rank: Rank) -> Result {
    let size = output(|size| BACKEND.group_size(group, size))?;
    match (0..size).contains(&rank.0) {
        true => Ok(()),
        false => Err(Error::new(MPI_ERR_RANK, format!("there is no rank {}", rank.0))),
    }
}
