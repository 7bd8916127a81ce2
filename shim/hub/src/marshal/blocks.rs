//! Large counts and displacements of a collective with a block for each peer, on a backend that takes only `int`.
//!
//! The other ranks cannot know that ours are large, so the collective must stay the same. Only the last resort
//! copies the payload.

use super::arrays::narrow_into;
use super::large_counts::{Shift, positive};
use crate::objects::copies::Stage;
use crate::objects::datatypes::{Temporary, extent_of};
use crate::objects::hidden::{self, Data};
use crate::objects::operations::end_with;
use crate::objects::references::Held;
use crate::objects::requests::{self, Operation, Parts};
use crate::prelude::*;
use smallvec::SmallVec;

/// What an array of counts is counted in.
pub enum Unit {
    /// A datatype that may not be replaced, because it is reduced.
    Fixed,
    Common(Datatype),
    Each(*const Datatype),
}

type Numbers = SmallVec<[c_int; 64]>;

/// The blocks side by side in memory of our own.
struct Gathered {
    programs: Data,
    stage: Stage,
    _held: Held,
}

#[derive(Default)]
pub struct Blocks {
    pub buffer: CollectiveBuffer,
    /// The counts, and then the displacements.
    numbers: Numbers,
    datatypes: Option<Vec<Datatype>>,
    made: Vec<Temporary>,
    gathered: Option<Box<Gathered>>,
    is_output: bool,
}

fn common_divisor(a: u64, b: u64) -> u64 {
    if b == 0 { a } else { common_divisor(b, a % b) }
}

fn beyond_backend(cause: &str) -> Error {
    Error::new(MPI_ERR_UNSUPPORTED_OPERATION, format!("{cause}; the backend has no large counts"))
}

impl Blocks {
    /// `arrays` are the counts and any displacements, if they are significant, with their length.
    #[inline(always)]
    pub unsafe fn narrow(
        &mut self,
        (buffer, is_output): (CollectiveBuffer, bool),
        arrays: Option<(*const Count, Option<*const Aint>, usize)>,
        unit: Unit,
        lasts: bool,
    ) -> Result {
        (self.buffer, self.is_output) = (buffer, is_output);
        let Some((counts, places, length)) = arrays else { return Ok(()) };
        let counts = arguments::slice(counts, length as Count, "an array of counts")?;
        let places = places.map(|at| arguments::slice(at, length as Count, "the displacements"));
        let places = places.transpose()?.unwrap_or_default();
        // The backend may read them after `self` has moved, so they must be on the heap then.
        let least = if lasts { self.numbers.inline_size() + 1 } else { 0 };
        self.numbers.reserve_exact(least.max(2 * length));
        self.numbers.resize(2 * length, 0);
        let room = std::slice::from_raw_parts_mut(self.numbers.as_mut_ptr().cast(), 2 * length);
        let (first, second) = room.split_at_mut(length);
        if narrow_into(first, counts) & narrow_into(second, places) {
            return Ok(());
        }
        self.make_fit(counts, places, unit)
    }

    #[cold]
    unsafe fn make_fit(&mut self, counts: &[Count], places: &[Aint], unit: Unit) -> Result {
        counts.iter().try_for_each(|&count| positive(count).map(drop))?;
        match unit {
            Unit::Each(datatypes) => {
                let datatypes = arguments::slice(datatypes, counts.len() as Count, "datatypes")?;
                self.wrap_each(counts, places, datatypes)
            }
            Unit::Common(datatype) => {
                let places = Vec::from_iter(places.iter().map(|&place| place as Count));
                if self.place(counts, &places, 1, datatype)? {
                    return Ok(());
                }
                let used = counts.iter().zip(&places).filter(|(count, _)| **count > 0);
                let numbers =
                    used.flat_map(|(count, place)| [count, place].map(|it| it.unsigned_abs()));
                let group = numbers.fold(0, common_divisor) as Count;
                if self.place(counts, &places, group, datatype)? {
                    self.made.push(Temporary::run(group, datatype)?.committed()?);
                    return Ok(());
                }
                self.gather(counts, &places, datatype)
            }
            Unit::Fixed => Err(beyond_backend("a block has more than 2^31 - 1 elements")),
        }
    }

    /// Says whether all fits when counted in groups of `group`, from a start that may be moved.
    fn place(
        &mut self,
        counts: &[Count],
        places: &[Count],
        group: Count,
        unit: Datatype,
    ) -> Result<bool> {
        // Where nothing is moved, the place means nothing.
        let used =
            counts.iter().zip(places).filter(|(count, _)| **count > 0).map(|it| it.1 / group);
        let (lowest, highest) = (used.clone().min().unwrap_or(0), used.max().unwrap_or(0));
        let origin = lowest.max(highest - Count::from(c_int::MAX));
        let moved = counts
            .iter()
            .zip(places)
            .map(|(count, place)| (place / group - origin) * count.signum());
        let numbers = counts.iter().map(|count| count / group).chain(moved).map(c_int::fitted);
        let Some(numbers) = numbers.collect::<Option<Vec<_>>>() else { return Ok(false) };
        self.numbers.copy_from_slice(&numbers);
        self.buffer = self.buffer.shift((origin * group * extent_of(unit)?) as Aint);
        Ok(true)
    }

    unsafe fn gather(&mut self, counts: &[Count], places: &[Count], datatype: Datatype) -> Result {
        let (start, total) = (self.buffer.0 as *mut c_void, counts.iter().sum());
        let ends = counts.iter().scan(0, |end, count| Some(std::mem::replace(end, *end + count)));
        let stage = Stage::new(total, datatype)?;
        self.buffer = CollectiveBuffer(stage.data.start.addr());
        if !self.place(counts, &Vec::from_iter(ends), 1, datatype)? {
            return Err(beyond_backend("the counts are huge, and have no large common factor"));
        }
        let extent = extent_of(datatype)?;
        let blocks = counts.iter().zip(places).filter(|(count, _)| **count > 0);
        let blocks =
            blocks.map(|(&count, place)| (count as c_int, (place * extent) as Aint, datatype));
        let all = Temporary::of_blocks(blocks)?.committed()?;
        let mut held = Held::default();
        [datatype, all.0].into_iter().for_each(|it| held.hold(it));
        let programs = Data { start, count: 1, datatype: all.0 };
        self.gathered = Some(Box::new(Gathered { programs, stage, _held: held }));
        self.copy_in()
    }

    /// An output may hold input too, where the call is in place.
    unsafe fn copy_in(&self) -> Result {
        self.gathered.as_ref().map_or(Ok(()), |it| hidden::copy(it.programs, it.stage.data))
    }

    #[inline(always)]
    pub unsafe fn copy_out(&self) -> Result {
        let gathered = self.gathered.as_ref().filter(|_| self.is_output);
        gathered.map_or(Ok(()), |it| hidden::copy(it.stage.data, it.programs))
    }

    fn wrap_each(&mut self, counts: &[Count], places: &[Aint], datatypes: &[Datatype]) -> Result {
        let mut replaced = Vec::new();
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
            (self.numbers[index], self.numbers[counts.len() + index]) = (block.0, block.1);
            replaced.push(block.2);
        }
        self.datatypes = Some(replaced);
        Ok(())
    }

    #[inline(always)]
    pub fn counts(&self) -> *const c_int {
        self.numbers.as_ptr()
    }

    #[inline(always)]
    pub fn displacements(&self) -> *const c_int {
        self.counts().wrapping_add(self.numbers.len() / 2)
    }

    #[inline(always)]
    pub fn datatype(&self) -> Option<Datatype> {
        self.made.first().map(|made| made.0)
    }

    #[inline(always)]
    pub fn datatypes(&self) -> Option<*const Datatype> {
        self.datatypes.as_ref().map(Vec::as_ptr)
    }
}

struct WithBlocks<const N: usize>([Blocks; N]);

// SAFETY, for both: the blocks are the program's buffers for as long as the request is active.
impl<const N: usize> Operation for WithBlocks<N> {
    fn start(&self, parts: &Parts) -> Result {
        self.0.iter().try_for_each(|blocks| unsafe { blocks.copy_in() })?;
        ().start(parts)
    }

    fn finish(&self, status: &mut Status, _: bool) -> bool {
        let copied = self.0.iter().try_for_each(|blocks| unsafe { blocks.copy_out() });
        end_with(status, copied, Function::Wait, MPI_COMM_NULL)
    }
}

/// A request that acts as `inner` does, and has the blocks for as long as that needs them.
pub fn keep_with<const N: usize>(inner: Request, persistent: bool, all: [Blocks; N]) -> Request {
    requests::create(&[inner], WithBlocks(all), persistent)
}
