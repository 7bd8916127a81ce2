//! Memory whose elements lie at regular distances, as datatypes. Only the backend touches it.

use super::datatypes::{Temporary, size_of_type, span_of};
use super::hidden::{self, Data};
use super::operations::end_with;
use super::requests::{Operation, Parts};
use crate::prelude::*;
use anympi_bridge::Section;
use std::cell::RefCell;

fn bytes_in(section: &Section) -> Count {
    section.dimensions.iter().map(|it| it.0).product::<Count>() * section.element_bytes
}

fn too_short() -> Error {
    Error::new(MPI_ERR_COUNT, "the data exceed the array section")
}

/// The bytes that one member takes, if a whole number of them fills an element and none reaches beyond its own.
pub fn fitting(section: &Section, member: Datatype) -> Result<Option<Count>> {
    let ((lower, extent), mut first, mut length) = (span_of(member)?, 0, 0);
    if !member.is_predefined() {
        MPI.type_get_true_extent_x(member, &mut first, &mut length)?;
    }
    let is_within = lower == 0 && extent > 0 && first >= 0 && first + length <= extent;
    Ok((is_within && section.element_bytes % extent == 0).then_some(extent))
}

/// The first `count` members, of `extent` bytes each.
pub fn described(
    section: &Section,
    mut count: Count,
    member: Datatype,
    extent: Count,
) -> Result<Temporary> {
    if count > bytes_in(section) / extent {
        return Err(too_short());
    }
    if let [(_, stride)] = section.dimensions[..]
        && extent == section.element_bytes
    {
        return Temporary::strided(count, stride, member)?.committed();
    }
    let mut dimensions = smallvec::SmallVec::<[(Count, Count); 4]>::new();
    for &(length, stride) in
        [(section.element_bytes / extent, extent)].iter().chain(&section.dimensions)
    {
        match dimensions.last_mut() {
            Some(last) if last.0 == 1 => *last = (length, stride),
            Some(last) if last.0 * last.1 == stride => last.0 *= length,
            _ => dimensions.push((length, stride)),
        }
    }
    // Each digit of the count, in the radix of the extents, is a run of whole rows of the level below.
    let (mut row, mut rest) = (None::<Temporary>, None::<Temporary>);
    for (length, stride) in dimensions {
        let is_last = count < length || count == length && rest.is_none();
        let whole = row.as_ref().map_or(member, |it| it.0);
        let digit = if is_last { count } else { count % length };
        if digit > 0 {
            let run = Temporary::strided(digit, stride, whole)?;
            rest = Some(match rest {
                Some(rest) => Temporary::joined(&[(0, run.0), (digit * stride, rest.0)])?,
                None => run,
            });
        }
        if is_last {
            break;
        }
        (count, row) = (count / length, Some(Temporary::strided(length, stride, whole)?));
    }
    rest.ok_or_else(too_short)?.committed()
}

/// Runs of the section's bytes, given by their start and length as if it were contiguous.
fn runs_in(section: &Section, runs: impl Iterator<Item = (Count, Count)>) -> Result<Temporary> {
    let (size, mut blocks) = (section.element_bytes, Vec::<(c_int, Aint, Datatype)>::new());
    for (mut start, length) in runs {
        let end = start + length;
        if start < 0 || end > bytes_in(section) {
            return Err(too_short());
        }
        while start < end {
            let step = |(rest, place), &(extent, stride): &(Count, Count)| {
                (rest / extent, place + rest % extent * stride)
            };
            let place =
                section.dimensions.iter().fold((start / size, start % size), step).1 as Aint;
            let length = (end - start).min(size - start % size).min(1 << 30) as c_int;
            match blocks.last_mut() {
                Some(last) if last.1 + last.0 as Aint == place && last.0 < 1 << 30 => {
                    last.0 += length
                }
                _ => blocks.push((length, place, MPI_BYTE)),
            }
            start += Count::from(length);
        }
    }
    Temporary::of_blocks(blocks.into_iter())?.committed()
}

fn as_bytes<T>(memory: &mut [T], count: usize) -> Data {
    Data { start: memory.as_mut_ptr().cast(), count: count as Count, datatype: MPI_BYTE }
}

/// The bytes that `count` of any datatype would cover if the section were contiguous. The backend shows which
/// those are, by packing memory in which each byte holds a part of its own offset.
pub fn described_by_bytes(section: &Section, count: Count, member: Datatype) -> Result<Temporary> {
    let (extent, mut first, mut length) = (span_of(member)?.1, 0, 0);
    MPI.type_get_true_extent_x(member, &mut first, &mut length)?;
    require(length <= bytes_in(section), MPI_ERR_COUNT, "the datatype exceeds the array section")?;
    let size = size_of_type(member)? as usize;
    let (mut offsets, mut packed) = (vec![first; size], vec![0u8; size]);
    for shift in (0..Count::BITS).step_by(8).take_while(|&shift| length >> shift > 0) {
        let mut sample = Vec::from_iter((0..length).map(|offset| (offset >> shift) as u8));
        let start = sample.as_mut_ptr().wrapping_offset(-first as isize).cast();
        // SAFETY: the sample spans the datatype.
        unsafe {
            hidden::copy(Data { start, count: 1, datatype: member }, as_bytes(&mut packed, size))?
        };
        offsets
            .iter_mut()
            .zip(&packed)
            .for_each(|(offset, &part)| *offset += Count::from(part) << shift);
    }
    let runs = Vec::from_iter(
        offsets.chunk_by(|a, b| a + 1 == *b).map(|run| (run[0], run.len() as Count)),
    );
    runs_in(
        section,
        (0..count).flat_map(|index| runs.iter().map(move |run| (run.0 + index * extent, run.1))),
    )
}

/// A contiguous copy, for the calls in which no datatype can stand for a section.
pub struct Copy {
    section: Section,
    whole: Temporary,
    /// Its words align it for any type.
    words: Vec<u128>,
    /// For an output, the same before the call. The program may change what MPI does not write.
    before: Option<Vec<u8>>,
    /// MPI writes whole pieces of this size.
    unit: usize,
}

impl Copy {
    pub unsafe fn new(section: Section, is_output: bool, unit: Option<Datatype>) -> Result<Self> {
        let (bytes, mut unit_bytes) = (bytes_in(&section), 1);
        if let Some(unit) = unit.filter(|it| it.is_predefined())
            && size_of_type(unit)? == span_of(unit)?.1
        {
            unit_bytes = size_of_type(unit)?.max(1) as usize;
        }
        let whole = described(&section, bytes, MPI_BYTE, 1)?;
        let words = vec![0; (bytes as usize).div_ceil(size_of::<u128>())];
        let mut copy =
            Self { section, whole, words, before: is_output.then(Vec::new), unit: unit_bytes };
        copy.gather().map(|()| copy)
    }

    pub fn start(&mut self) -> *mut c_void {
        self.words.as_mut_ptr().cast()
    }

    fn bytes(&self) -> &[u8] {
        // SAFETY: the words cover so many.
        unsafe {
            std::slice::from_raw_parts(self.words.as_ptr().cast(), bytes_in(&self.section) as usize)
        }
    }

    unsafe fn gather(&mut self) -> Result {
        let (from, length) = (
            Data { start: self.section.base, count: 1, datatype: self.whole.0 },
            self.bytes().len(),
        );
        hidden::copy(from, as_bytes(&mut self.words, length))?;
        self.before = self.before.take().map(|_| self.bytes().into());
        Ok(())
    }

    /// Writes back what has changed.
    pub unsafe fn scatter(&self) -> Result {
        let Some(before) = self.before.as_ref().filter(|it| *it != self.bytes()) else {
            return Ok(());
        };
        let pieces = || self.bytes().chunks(self.unit).zip(before.chunks(self.unit)).enumerate();
        let changed = || {
            pieces()
                .filter(|(_, (now, before))| now != before)
                .map(|(index, (now, _))| (index, now))
        };
        let (mut values, places) =
            (Vec::from_iter(changed().flat_map(|it| it.1).copied()), changed());
        let (length, start) = (values.len(), self.section.base);
        let partial = (length < before.len())
            .then(|| {
                runs_in(
                    &self.section,
                    places.map(|(index, now)| ((index * self.unit) as Count, now.len() as Count)),
                )
            })
            .transpose()?;
        let datatype = partial.as_ref().unwrap_or(&self.whole).0;
        hidden::copy(as_bytes(&mut values, length), Data { start, count: 1, datatype })
    }
}

pub struct WithCopies(pub RefCell<Vec<Copy>>);

// SAFETY, for both: the sections are the program's buffers for as long as the request is active.
impl Operation for WithCopies {
    fn start(&self, parts: &Parts) -> Result {
        self.0.borrow_mut().iter_mut().try_for_each(|copy| unsafe { copy.gather() })?;
        ().start(parts)
    }

    fn finish(&self, status: &mut Status, _: bool) -> bool {
        let scattered = self.0.borrow().iter().try_for_each(|copy| unsafe { copy.scatter() });
        end_with(status, scattered, Function::Wait, MPI_COMM_NULL)
    }
}
