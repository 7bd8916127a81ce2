//! Large counts on a backend that takes only `int`. No payload is copied.

use crate::objects::datatypes::{Temporary, extent_of};
use crate::objects::requests;
use crate::prelude::*;

pub(super) fn positive(count: Count) -> Result<Count> {
    if count < 0 { Err(Error::new(MPI_ERR_COUNT, "a count is negative")) } else { Ok(count) }
}

/// A count and a datatype. Where the count is too large, they become one of a type that holds it all.
pub struct Lump {
    pub count: c_int,
    pub datatype: Datatype,
    _made: Option<Temporary>,
}

impl Lump {
    #[inline]
    pub fn new(
        count: Count,
        datatype: Datatype,
        significant: impl FnOnce() -> Result<bool>,
    ) -> Result<Self> {
        match c_int::fitted(count) {
            Some(count) => Ok(Self { count, datatype, _made: None }),
            None if !significant()? => Ok(Self { count: 0, datatype, _made: None }),
            None => {
                let made = Temporary::run(positive(count)?, datatype)?.committed()?;
                Ok(Self { count: 1, datatype: made.0, _made: Some(made) })
            }
        }
    }
}

/// A buffer argument that can be moved on by some bytes.
pub trait Shift {
    fn shift(self, bytes: Aint) -> Self;
}

impl Shift for *const c_void {
    fn shift(self, bytes: Aint) -> Self {
        self.wrapping_byte_offset(bytes)
    }
}

impl Shift for *mut c_void {
    fn shift(self, bytes: Aint) -> Self {
        self.wrapping_byte_offset(bytes)
    }
}

impl Shift for CollectiveBuffer {
    fn shift(self, bytes: Aint) -> Self {
        if self == MPI_IN_PLACE { self } else { Self(self.0.wrapping_add_signed(bytes)) }
    }
}

/// All ranks must cut alike, also those that have no datatype to ask. This many elements of any
/// predefined type stay below 2^31 bytes, past which older libraries overflow.
const PIECE: Count = 1 << 25;

/// Runs a reduction a piece at a time. `request` is where a nonblocking one puts its request, and
/// whether that is persistent.
#[inline]
pub unsafe fn piecewise(
    count: Count,
    datatype: Datatype,
    significant: impl FnOnce() -> Result<bool>,
    request: Option<(*mut Request, bool)>,
    mut call: impl FnMut(Aint, c_int, *mut Request) -> Result,
) -> Result {
    if let Some(count) = c_int::fitted(count) {
        return call(0, count, request.map_or(null_mut(), |request| request.0));
    }
    let extent = if significant()? { extent_of(datatype)? } else { 0 };
    let mut parts = Vec::new();
    for first in (0..positive(count)?).step_by(PIECE as usize) {
        let mut part = MPI_REQUEST_NULL;
        call((first * extent) as Aint, PIECE.min(count - first) as c_int, &mut part)?;
        parts.push(part);
    }
    if let Some((place, persistent)) = request {
        let place = non_null(place, "request")?;
        *place = requests::create(&parts, (), persistent);
    }
    Ok(())
}
