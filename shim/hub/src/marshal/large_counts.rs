//! Large counts on a backend that takes only `int`. No payload is copied.

use crate::objects::datatypes::{Temporary, extent_of};
use crate::objects::operations::Parts;
use crate::objects::requests;
use crate::prelude::*;

fn positive(count: Count) -> Result<Count> {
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

/// What an array of counts is counted in.
pub enum Unit {
    /// A datatype that may not be replaced, because it is reduced.
    Fixed,
    Common(Datatype),
    Each(*const Datatype),
}

/// The counts and displacements of a collective with one block for each peer.
#[derive(Default)]
pub struct Blocks {
    counts: Option<Vec<c_int>>,
    displacements: Option<Vec<c_int>>,
    datatypes: Option<Vec<Datatype>>,
    made: Vec<Temporary>,
}

fn common_divisor(a: u64, b: u64) -> u64 {
    if b == 0 { a } else { common_divisor(b, a % b) }
}

fn all_narrowed(values: impl Iterator<Item = Count>) -> Option<Vec<c_int>> {
    values.map(c_int::fitted).collect()
}

impl Blocks {
    pub unsafe fn narrow(
        counts: *const Count,
        displacements: Option<*const Aint>,
        unit: Unit,
        length: usize,
        significant: bool,
    ) -> Result<Self> {
        let mut blocks = Self::default();
        if !significant {
            return Ok(blocks);
        }
        let length = length as Count;
        let counts = arguments::slice(counts, length, "an array of counts")?;
        let places = displacements.map(|at| arguments::slice(at, length, "the displacements"));
        let places = places.transpose()?.unwrap_or_default();
        if blocks.scale(counts, places, 1) {
            return Ok(blocks);
        }
        counts.iter().try_for_each(|&count| positive(count).map(drop))?;
        match unit {
            Unit::Each(datatypes) => blocks.wrap_each(
                counts,
                places,
                arguments::slice(datatypes, length, "datatypes")?,
            )?,
            Unit::Common(datatype) => blocks.enlarge_unit(counts, places, datatype)?,
            Unit::Fixed => return Err(beyond_backend("a block has more than 2^31 - 1 elements")),
        }
        Ok(blocks)
    }

    /// Says whether all fits when counted in groups of `group`.
    fn scale(&mut self, counts: &[Count], places: &[Aint], group: Count) -> bool {
        self.counts = all_narrowed(counts.iter().map(|count| count / group));
        // Where nothing is moved, the place means nothing.
        let used =
            places.iter().zip(counts).map(|(&place, &count)| place as Count * count.signum());
        self.displacements = all_narrowed(used.map(|place| place / group));
        self.counts.is_some() && self.displacements.is_some()
    }

    fn enlarge_unit(&mut self, counts: &[Count], places: &[Aint], datatype: Datatype) -> Result {
        let used = counts.iter().zip(places).filter(|(count, _)| **count > 0);
        let numbers = used.flat_map(|(&count, &place)| [count, place as Count]);
        let group = numbers.map(Count::unsigned_abs).fold(0, common_divisor) as Count;
        if !self.scale(counts, places, group) {
            let cause = "counts or displacements exceed 2^31 - 1, and have no large common factor";
            return Err(beyond_backend(cause));
        }
        self.made.push(Temporary::run(group, datatype)?.committed()?);
        Ok(())
    }

    fn wrap_each(&mut self, counts: &[Count], places: &[Aint], datatypes: &[Datatype]) -> Result {
        let (mut narrowed, mut moved, mut replaced) = (vec![], vec![], vec![]);
        for (index, (&count, &datatype)) in counts.iter().zip(datatypes).enumerate() {
            let place = places.get(index).copied().unwrap_or(0);
            let block = match c_int::fitted(count).zip(c_int::fitted(place.wide())) {
                Some((count, place)) => (count, place, datatype),
                None if count == 0 => (0, 0, datatype),
                None => {
                    let run = Temporary::run(count, datatype)?;
                    self.made.push(Temporary::joined(&[(place.wide(), run.0)])?.committed()?);
                    (1, 0, self.made[self.made.len() - 1].0)
                }
            };
            narrowed.push(block.0);
            moved.push(block.1);
            replaced.push(block.2);
        }
        (self.counts, self.displacements, self.datatypes) =
            (Some(narrowed), Some(moved), Some(replaced));
        Ok(())
    }

    pub fn counts(&self) -> *const c_int {
        self.counts.as_ref().map_or(null(), Vec::as_ptr)
    }

    pub fn displacements(&self) -> *const c_int {
        self.displacements.as_ref().map_or(null(), Vec::as_ptr)
    }

    pub fn datatype(&self) -> Option<Datatype> {
        self.made.first().map(|made| made.0)
    }

    pub fn datatypes(&self) -> Option<*const Datatype> {
        self.datatypes.as_ref().map(Vec::as_ptr)
    }
}

fn beyond_backend(cause: &str) -> Error {
    Error::new(MPI_ERR_UNSUPPORTED_OPERATION, format!("{cause}; the backend has no large counts"))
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
        *place = requests::create(Parts::new(parts, ()), persistent);
    }
    Ok(())
}
