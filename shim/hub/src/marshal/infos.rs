//! Info objects are emulated. The backend gets a copy for each call, and gives us one.

use crate::dispatch::{Codec, Encoded};
use crate::objects::infos;
use crate::prelude::*;

pub struct InfoCopy {
    handle: Info,
    is_copy: bool,
}

impl InfoCopy {
    /// With `strict`, an entry that the backend cannot hold is an error. Otherwise it is a hint.
    pub fn new<I: Codec>(given: Info, significant: bool, strict: bool) -> Result<Self> {
        Ok(match given {
            _ if !significant => Self { handle: MPI_INFO_NULL, is_copy: false },
            _ if !I::IS_BACKEND || !given.is_emulated() => Self { handle: given, is_copy: false },
            _ => Self { handle: infos::copy_to_backend(given, strict)?, is_copy: true },
        })
    }

    pub fn handle(&self) -> Info {
        self.handle
    }
}

impl Drop for InfoCopy {
    fn drop(&mut self) {
        if self.is_copy {
            let _ = MPI.info_free(&mut self.handle);
        }
    }
}

pub struct InfoCopies<I: Codec> {
    handles: Option<Vec<Encoded<I, Info>>>,
    _copies: Vec<InfoCopy>,
}

impl<I: Codec> InfoCopies<I> {
    pub unsafe fn new<O: Codec>(
        outer: *const Encoded<O, Info>,
        length: Option<usize>,
    ) -> Result<Self> {
        let length = length.filter(|_| !outer.is_null());
        let copy = |index| InfoCopy::new::<I>((*outer.add(index)).decode(), true, true);
        let copies = (0..length.unwrap_or(0)).map(copy).collect::<Result<Vec<_>>>()?;
        let handles =
            length.map(|_| copies.iter().map(|copy| Encoded::encode(copy.handle)).collect());
        Ok(Self { handles, _copies: copies })
    }

    pub fn inner(&self) -> *const Encoded<I, Info> {
        self.handles.as_ref().map_or(null(), Vec::as_ptr)
    }
}

pub fn adopt_info<O: Codec, I: Codec>(new: Info) -> Info {
    let new = if I::IS_BACKEND { infos::take_from_backend(new) } else { new };
    // No ABI allows more than the canonical one.
    if !O::Abi::IS_STANDARD {
        let _ = infos::change(new, |entries| infos::keep_what_fits(entries, O::Abi::DESCRIPTION));
    }
    new
}
