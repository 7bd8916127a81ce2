//! What Fortran needs of a front beyond its C functions. Handles are given as their integers.

use crate::Integers;
use anympi_abi::HandleKind;
use smallvec::SmallVec;
use std::ffi::c_void;

/// A front and its Fortran libraries come from one build, so they can share Rust's calling convention.
pub trait Services: Sync {
    fn integers(&self) -> &'static Integers;
    /// Has `before_opening` run whenever the program is about to load a library.
    fn watch_loading(&self, before_opening: fn());
    fn stop(&self, reason: &str) -> !;
    /// 0 for a communicator that is invalid, which the call itself then reports.
    fn measure(&self, what: Measure, comm: i32) -> usize;
    /// C's value of an attribute that Fortran sets, and the way back.
    fn attribute_cell(&self, integer: isize) -> *mut c_void;
    fn attribute_integer(&self, value: *mut c_void) -> isize;
    /// A function of up to four arguments that calls `target` with those and `word`, or 0.
    fn bind(&self, target: *const (), word: usize) -> usize;
    /// Makes `run` do a call on memory that is not contiguous. It gives the front's error code.
    ///
    /// # Safety
    /// The sections must be the buffers of that call, and `request` its output.
    unsafe fn with_sections(&self, call: Call, run: &mut dyn FnMut(&[Placed]) -> i32) -> i32;
}

#[derive(Clone, Copy)]
pub enum Measure {
    Members,
    Peers,
    Sources,
    Destinations,
    Dimensions,
    /// 1 if this process has the rank, and else 0.
    IsRank(i32),
}

pub struct Call<'a> {
    /// The function's position in the spec.
    pub slot: usize,
    /// Whose handler takes the errors.
    pub object: Option<(HandleKind, i32)>,
    /// `None` is a descriptor that cannot be read.
    pub buffers: &'a [(Option<Section>, Use)],
    /// Where the call leaves its request, and whether that is persistent.
    pub request: Option<(*mut i32, bool)>,
}

/// Elements at regular distances.
#[derive(Clone, Debug, PartialEq)]
pub struct Section {
    pub base: *mut c_void,
    pub element_bytes: i64,
    /// The extent, and the stride in bytes. The first dimension changes fastest.
    pub dimensions: SmallVec<[(i64, i64); 3]>,
}

#[derive(Clone, Copy)]
pub enum Use {
    /// The buffer has a count and a datatype to itself, which another datatype can replace.
    Described {
        count: i64,
        datatype: i32,
        is_output: bool,
        spanning: Spanning,
    },
    /// `unit` is a datatype of which the call writes whole ones.
    Copied {
        is_output: bool,
        unit: Option<i32>,
    },
    Refused,
}

/// What serves a datatype that does not lie within one element.
#[derive(Clone, Copy, PartialEq)]
pub enum Spanning {
    Bytes,
    Copy,
    Refuse,
}

/// What the call gets for a section: an address, and perhaps one of a datatype.
pub struct Placed {
    pub address: *mut c_void,
    pub datatype: Option<i32>,
}
