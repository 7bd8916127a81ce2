//! Fortran's strings have a fixed length, and are padded with blanks.

use crate::binding::{Address, Binding, Int};
use crate::sentinels::is;
use anympi_abi::STANDARD;
use anympi_bridge::blocks::Sentinel;
use std::ffi::{CString, c_char};
use std::ptr::null_mut;

/// Only the low half is set by gfortran 7 and older.
fn width(length: Address) -> usize {
    length as u32 as usize
}

pub struct Given(CString);

impl Given {
    pub unsafe fn new(start: Address, length: Address, strips_leading: bool) -> Self {
        let text = std::slice::from_raw_parts(start.cast::<u8>(), width(length));
        let text = text.split(|&byte| byte == 0).next().unwrap_or_default();
        let end = text.iter().rposition(|&byte| byte != b' ').map_or(0, |last| last + 1);
        let blanks = text[..end].iter().take_while(|&&byte| strips_leading && byte == b' ').count();
        Self(CString::new(&text[blanks..end]).unwrap_or_default())
    }

    pub fn inner(&self) -> *const c_char {
        self.0.as_ptr()
    }
}

/// Room for any string that MPI writes.
pub struct Written(Vec<u8>);

/// No string starts with this, which is no character in UTF-8.
const UNWRITTEN: u8 = 0xff;

impl Written {
    pub fn new() -> Self {
        let mut room = vec![0; STANDARD.limits.max_library_version_string + 1];
        room[0] = UNWRITTEN;
        Self(room)
    }

    pub fn inner(&mut self) -> *mut c_char {
        self.0.as_mut_ptr().cast()
    }

    pub unsafe fn finish(&self, start: Address, length: Address) {
        if self.0[..2] != [UNWRITTEN, 0] {
            let text =
                self.0.iter().copied().take_while(|&byte| byte != 0).chain(std::iter::repeat(b' '));
            text.take(width(length))
                .enumerate()
                .for_each(|(index, byte)| *start.cast::<u8>().add(index) = byte);
        }
    }
}

/// Adds to a size, or takes from it, unless it is 0, which asks for the length alone.
pub unsafe fn count_terminator<B: Binding>(size: Address, change: i32) {
    let size = size.cast::<B::Int>();
    if (*size).narrow() > 0 {
        *size = (*size).narrow().saturating_add(change).into();
    }
}

/// An array of C strings that ends in a null pointer, or no array.
#[derive(Default)]
pub struct List {
    pointers: Vec<*mut c_char>,
    _texts: Vec<Given>,
}

impl List {
    fn new(texts: impl Iterator<Item = Given>) -> Self {
        let texts: Vec<_> = texts.collect();
        let pointers =
            texts.iter().map(|text| text.inner().cast_mut()).chain([null_mut()]).collect();
        Self { pointers, _texts: texts }
    }

    unsafe fn every(start: Address, length: Address, step: usize) -> impl Iterator<Item = Given> {
        (0..).map(move |position| {
            Given::new(start.byte_add(position * step * width(length)), length, true)
        })
    }

    /// A blank string ends the arguments.
    unsafe fn until_blank(start: Address, length: Address, step: usize) -> Self {
        Self::new(Self::every(start, length, step).take_while(|text| !text.0.is_empty()))
    }

    pub unsafe fn of_arguments<B: Binding>(start: Address, length: Address, at_root: bool) -> Self {
        let is_given = at_root && !is::<B>(Sentinel::ArgvNull, start);
        if is_given { Self::until_blank(start, length, 1) } else { Self::default() }
    }

    pub unsafe fn of_commands(
        start: Address,
        length: Address,
        count: usize,
        at_root: bool,
    ) -> Self {
        Self::new(Self::every(start, length, 1).take(if at_root { count } else { 0 }))
    }

    pub fn inner(&mut self) -> *mut *mut c_char {
        if self.pointers.is_empty() { null_mut() } else { self.pointers.as_mut_ptr() }
    }
}

/// One list for each command. In Fortran they are the rows of an array.
pub struct Lists {
    pointers: Vec<*mut *mut c_char>,
    _lists: Vec<List>,
}

impl Lists {
    pub unsafe fn of_arguments<B: Binding>(
        start: Address,
        length: Address,
        count: usize,
        at_root: bool,
    ) -> Self {
        let is_given = at_root && !is::<B>(Sentinel::ArgvsNull, start);
        let rows = if is_given { count } else { 0 };
        let row = |row| List::until_blank(start.byte_add(row * width(length)), length, rows);
        let mut lists: Vec<_> = (0..rows).map(row).collect();
        Self { pointers: lists.iter_mut().map(List::inner).collect(), _lists: lists }
    }

    pub fn inner(&mut self) -> *mut *mut *mut c_char {
        if self.pointers.is_empty() { null_mut() } else { self.pointers.as_mut_ptr() }
    }
}
