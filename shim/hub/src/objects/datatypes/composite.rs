//! Builds from constructors that take `int` what they cannot make in one step.

use super::{Recipe, extent_of, span_of};
use crate::dispatch::arguments::narrow;
use crate::objects::references;
use crate::prelude::*;

/// A datatype of the backend's that the program does not know of.
pub struct Temporary(pub Datatype);

impl Drop for Temporary {
    fn drop(&mut self) {
        let _ = references::release(&mut self.0, |it| MPI.type_free(it));
    }
}

const CHUNK: Count = 1 << 30;

fn product(a: Count, b: Count) -> Result<Count> {
    let overflow = || Error::new(MPI_ERR_VALUE_TOO_LARGE, "the datatype exceeds the address space");
    a.checked_mul(b).ok_or_else(overflow)
}

impl Temporary {
    fn new(make: impl FnOnce(&mut Datatype) -> Result) -> Result<Self> {
        output(make).map(Self)
    }

    pub fn keep(self) -> Datatype {
        std::mem::ManuallyDrop::new(self).0
    }

    pub fn committed(mut self) -> Result<Self> {
        MPI.type_commit(&mut self.0).map(|()| self)
    }

    /// The same type with these bounds.
    pub fn spanning(self, (lower, extent): (Count, Count)) -> Result<Self> {
        if span_of(self.0)? == (lower, extent) {
            return Ok(self);
        }
        Self::new(|new| MPI.type_create_resized(self.0, lower as Aint, extent as Aint, new))
    }

    /// One of each member, at its place in bytes.
    pub fn joined(members: &[(Count, Datatype)]) -> Result<Self> {
        Self::of_blocks(members.iter().map(|&(place, member)| (1, place as Aint, member)))
    }

    pub fn of_blocks(blocks: impl Iterator<Item = (c_int, Aint, Datatype)>) -> Result<Self> {
        let (lengths, places, members): (Vec<_>, Vec<_>, Vec<_>) = blocks.collect();
        let count = narrow(lengths.len() as Count, "the number of blocks")?;
        // SAFETY: each array has `count` elements.
        Self::new(|new| unsafe {
            let (lengths, places) = (lengths.as_ptr(), places.as_ptr());
            MPI.type_create_struct(count, lengths, places, members.as_ptr(), new)
        })
    }

    /// `count` members, `stride` bytes apart. The bounds are whatever the backend makes of that.
    pub fn strided(count: Count, stride: Count, member: Datatype) -> Result<Self> {
        require(count >= 0, MPI_ERR_COUNT, "a count is negative")?;
        product(count, stride)?;
        if let Some(count) = c_int::fitted(count) {
            // MPICH 3.4 walks through each block of a vector.
            if stride == extent_of(member)? {
                return Self::new(|new| MPI.type_contiguous(count, member, new));
            }
            return Self::new(|new| MPI.type_create_hvector(count, 1, stride as Aint, member, new));
        }
        let chunk = Self::strided(CHUNK, stride, member)?;
        let body = Self::strided(count / CHUNK, CHUNK * stride, chunk.0)?;
        if count % CHUNK == 0 {
            return Ok(body);
        }
        let rest = Self::strided(count % CHUNK, stride, member)?;
        Self::joined(&[(0, body.0), ((count - count % CHUNK) * stride, rest.0)])
    }

    /// Stands for `count` members in a row, also where several of it follow each other.
    pub fn run(count: Count, member: Datatype) -> Result<Self> {
        let (lower, extent) = span_of(member)?;
        Self::strided(count, extent, member)?.spanning((lower, count * extent))
    }
}

/// Makes a type with the recipe's data. The caller sets its bounds.
pub fn make(recipe: &Recipe) -> Result<Temporary> {
    let (numbers, first) = (&recipe.numbers, recipe.members.first().copied().unwrap_or_default());
    let bytes = |place, member| match recipe.counts_bytes() {
        true => Ok(place),
        false => product(place, extent_of(member)?),
    };
    match recipe.combiner {
        MPI_COMBINER_CONTIGUOUS => Temporary::run(numbers[0], first),
        MPI_COMBINER_VECTOR | MPI_COMBINER_HVECTOR => {
            let block = Temporary::run(numbers[1], first)?;
            Temporary::strided(numbers[0], bytes(numbers[2], first)?, block.0)
        }
        MPI_COMBINER_SUBARRAY | MPI_COMBINER_DARRAY => part_of_array(recipe, first),
        _ => {
            let (mut blocks, mut runs) = (Vec::new(), Vec::new());
            for block in recipe.listed_blocks().filter(|b| ![MPI_LB, MPI_UB].contains(&b.member)) {
                let place = bytes(block.place, block.member)? as Aint;
                if let Some(length) = c_int::fitted(block.length) {
                    blocks.push((length, place, block.member));
                } else {
                    runs.push(Temporary::run(block.length, block.member)?);
                    blocks.push((1, place, runs[runs.len() - 1].0));
                }
            }
            Temporary::of_blocks(blocks.into_iter())
        }
    }
}

/// The indices below `size` that lie in blocks of `length`, every `period`, from `start` on.
#[derive(Clone, Copy)]
struct Selection {
    size: Count,
    start: Count,
    length: Count,
    period: Count,
}

fn subarray_selections(recipe: &Recipe) -> Result<Vec<Selection>> {
    let dimensions = recipe.integers[0] as usize;
    let select = |dimension| {
        let [size, length, start] = [0, 1, 2].map(|n| recipe.numbers[n * dimensions + dimension]);
        let is_inside = (0..=size).contains(&length) && (0..=size - length).contains(&start);
        require(size > 0 && is_inside, MPI_ERR_ARG, "the subarray does not lie in the array")?;
        Ok(Selection { size, start, length, period: size })
    };
    (0..dimensions).map(select).collect()
}

fn darray_selections(recipe: &Recipe) -> Result<Vec<Selection>> {
    let (mut processes, mut rank) = (recipe.integers[0].wide(), recipe.integers[1].wide());
    let dimensions = recipe.integers[2] as usize;
    let select = |dimension| {
        let [way, argument, grid]: [c_int; 3] =
            [0, 1, 2].map(|n| recipe.integers[3 + n * dimensions + dimension]);
        let (size, grid) = (recipe.numbers[dimension], grid.wide());
        let is_grid =
            size > 0 && grid > 0 && processes % grid == 0 && (0..processes).contains(&rank);
        require(is_grid, MPI_ERR_ARG, "the process grid does not fit the size and rank")?;
        processes /= grid;
        let coordinate = rank / processes;
        rank %= processes;
        let length = match (Distribution(way), DistributionArgument(argument)) {
            (MPI_DISTRIBUTE_NONE, _) => {
                return Ok(Selection { size, start: 0, length: size, period: size });
            }
            (MPI_DISTRIBUTE_CYCLIC, MPI_DISTRIBUTE_DFLT_DARG) => 1,
            (_, MPI_DISTRIBUTE_DFLT_DARG) => (size + grid - 1) / grid,
            // This undoes the escape of a block size that looks like a canonical constant.
            _ => MPICH.encode(ConstantKind::DistributionArgument, argument).wide(),
        };
        require(length > 0, MPI_ERR_ARG, "a block size is not positive")?;
        Ok(Selection { size, start: coordinate * length, length, period: grid * length })
    };
    (0..dimensions).map(select).collect()
}

fn part_of_array(recipe: &Recipe, element: Datatype) -> Result<Temporary> {
    let mut selections = match recipe.combiner {
        MPI_COMBINER_SUBARRAY => subarray_selections(recipe)?,
        _ => darray_selections(recipe)?,
    };
    if recipe.integers.last() == Some(&MPI_ORDER_C.0) {
        selections.reverse();
    }
    let (mut inner, mut stride) = (Temporary::run(1, element)?, extent_of(element)?);
    for Selection { size, start, length, period } in selections {
        let whole = product(size, stride)?;
        let blocks = (size - start - length + period).max(0) / period;
        let tail_start = start + blocks * period;
        let block = Temporary::strided(length, stride, inner.0)?;
        let body = Temporary::strided(blocks, period * stride, block.0)?;
        let tail = Temporary::strided((size - tail_start).max(0), stride, inner.0)?;
        inner = Temporary::joined(&[(start * stride, body.0), (tail_start * stride, tail.0)])?;
        stride = whole;
    }
    Ok(inner)
}
