//! Turns the caller's pointers into references and slices.

use super::{Error, Result};
use anympi_abi::*;
use std::ffi::{CStr, c_char, c_int};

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

pub fn narrow<Wide: Number, Narrow: Number>(value: Wide, name: &str) -> Result<Narrow> {
    Narrow::fitted(value.wide()).ok_or_else(|| {
        let cause = format!("{name} is {}, and the backend takes only an int here", value.wide());
        Error::new(MPI_ERR_VALUE_TOO_LARGE, cause)
    })
}

#[inline]
pub unsafe fn reference<'a, T>(pointer: *const T, name: &str) -> Result<&'a T> {
    pointer.as_ref().ok_or_else(|| null_pointer(name))
}

#[inline]
pub fn non_null<T>(pointer: *mut T, name: &str) -> Result<*mut T> {
    if pointer.is_null() { Err(null_pointer(name)) } else { Ok(pointer) }
}

#[cold]
pub fn null_pointer(name: &str) -> Error {
    Error::new(MPI_ERR_ARG, format!("{name} is a null pointer"))
}

/// A variable of ours in place of an output of the caller's, which may be uninitialised or another's too.
pub struct Place<T> {
    pub value: T,
    first: T,
    callers: *mut T,
}

impl<T: Copy> Place<T> {
    /// For a kind that is an integer or a pointer.
    #[inline(always)]
    pub unsafe fn unwritten(callers: *mut T, name: &str) -> Result<Self> {
        let first = std::mem::transmute_copy(&0x8badf00d_80000000_u64);
        Ok(Self { value: first, first, callers: non_null(callers, name)? })
    }

    #[inline(always)]
    pub unsafe fn copied(callers: *mut T, name: &str) -> Result<Self> {
        let first = *non_null(callers, name)?;
        Ok(Self { value: first, first, callers })
    }

    #[inline(always)]
    pub unsafe fn write_back(self, is_surely_written: bool) {
        let bytes =
            |it: &T| std::slice::from_raw_parts((&raw const *it).cast::<u8>(), size_of::<T>());
        if is_surely_written || bytes(&self.value) != bytes(&self.first) {
            self.callers.write(self.value);
        }
    }
}

/// An array of outputs, for which the same holds.
#[derive(Clone, Copy)]
pub struct Outputs<T> {
    pub start: *mut T,
    pub length: usize,
}

impl<T> Outputs<T> {
    pub unsafe fn new(pointer: *mut T, length: impl Number, name: &str) -> Result<Self> {
        extent(pointer, length, name).map(|(start, length)| Self { start, length })
    }

    /// Writes `values` from `first` on.
    pub fn write(&self, first: usize, values: impl IntoIterator<Item = T>) {
        // SAFETY: the index is within the array.
        (first..self.length)
            .zip(values)
            .for_each(|(at, it)| unsafe { self.start.add(at).write(it) });
    }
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

#[inline]
pub fn require(holds: bool, class: Code, cause: &str) -> Result {
    if holds { Ok(()) } else { Err(Error::new(class, cause)) }
}

/// Writes as much of `text` as fits in `room` bytes with a terminator, and gives its length.
pub unsafe fn write_text(text: &[u8], buffer: *mut c_char, room: usize) -> c_int {
    let length = text.len().min(room - 1);
    buffer.copy_from_nonoverlapping(text.as_ptr().cast(), length);
    buffer.add(length).write(0);
    length as c_int
}
