//! Info objects are the hub's own. The backend gets a copy for each call, and gives us one.

use super::Raw;
use crate::own::info;
use crate::prelude::*;
use crate::side::Side;

pub struct Lent {
    handle: Info,
    is_copy: bool,
}

impl Lent {
    /// With `strict`, an entry that the backend cannot hold is an error. Otherwise it is a hint.
    pub fn new<I: Side>(given: Info, significant: bool, strict: bool) -> Result<Self> {
        Ok(match given {
            _ if !significant => Self { handle: MPI_INFO_NULL, is_copy: false },
            _ if !I::IS_BACKEND || !given.is_own() => Self { handle: given, is_copy: false },
            _ => Self { handle: info::copy_to_backend(given, strict)?, is_copy: true },
        })
    }

    pub fn handle(&self) -> Info {
        self.handle
    }
}

impl Drop for Lent {
    fn drop(&mut self) {
        if self.is_copy {
            let _ = BACKEND.info_free(&mut self.handle);
        }
    }
}

pub struct LentArray<I: Side> {
    handles: Option<Vec<Raw<I, Info>>>,
    _loans: Vec<Lent>,
}

impl<I: Side> LentArray<I> {
    pub unsafe fn new<O: Side>(outer: *const Raw<O, Info>, length: Option<usize>) -> Result<Self> {
        let length = length.filter(|_| !outer.is_null());
        let lend = |index| Lent::new::<I>((*outer.add(index)).decode(), true, true);
        let loans = (0..length.unwrap_or(0)).map(lend).collect::<Result<Vec<_>>>()?;
        let handles = length.map(|_| loans.iter().map(|lent| Raw::encode(lent.handle)).collect());
        Ok(Self { handles, _loans: loans })
    }

    pub fn inner(&self) -> *const Raw<I, Info> {
        self.handles.as_ref().map_or(null(), Vec::as_ptr)
    }
}

pub fn adopt_info<I: Side>(new: Info) -> Info {
    if I::IS_BACKEND { info::take_from_backend(new) } else { new }
}
