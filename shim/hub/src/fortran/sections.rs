//! Array sections, which `mpi_f08` passes as gfortran's descriptors.
//!
//! A section that is not contiguous is copied for the time of the operation, which for a nonblocking
//! one is the life of its request. Where no request marks the end, a datatype describes it instead.

use super::codec::FortranCodec;
use super::sentinels::is;
use crate::dispatch::{Encoded, Value};
use crate::objects::datatypes::{Temporary, span_of};
use crate::objects::requests::{self, Operation, Parts};
use crate::prelude::*;

/// As gfortran has laid it out since version 8. Its dimensions follow.
#[repr(C)]
pub struct Descriptor {
    base: *mut u8,
    offset: isize,
    element_bytes: usize,
    version: c_int,
    rank: u8,
    /// The unit of the strides, in bytes.
    span: isize,
}

#[derive(Clone, Copy)]
#[repr(C)]
struct Dimension {
    stride: isize,
    lower: isize,
    upper: isize,
}

/// The extent and the stride in bytes of each dimension. An assumed size shows as a negative extent.
#[inline(always)]
unsafe fn dimensions(descriptor: *const Descriptor) -> impl Iterator<Item = (isize, isize)> {
    let all = std::slice::from_raw_parts(
        descriptor.add(1).cast::<Dimension>(),
        (*descriptor).rank.into(),
    );
    all.iter().map(move |one| (one.upper - one.lower + 1, one.stride * (*descriptor).span))
}

/// The address of a contiguous buffer, with `mpi_f08`'s sentinels replaced by those of `mpif.h`.
#[inline(always)]
pub unsafe fn start<O: FortranCodec>(descriptor: *const Descriptor) -> Option<*mut c_void> {
    let (base, mut bytes) = ((*descriptor).base.cast(), (*descriptor).element_bytes as isize);
    for (extent, stride) in dimensions(descriptor) {
        if stride != bytes && extent > 1 {
            return dimensions(descriptor).any(|(extent, _)| extent <= 0).then_some(base);
        }
        bytes *= extent;
    }
    let named = [O::SENTINELS.bottom, O::SENTINELS.in_place]
        .into_iter()
        .find(|places| is(&places[1..], base));
    Some(named.map_or(base, |places| places[0].cast_mut().cast()))
}

pub unsafe fn in_one_piece<O: FortranCodec>(descriptor: *const Descriptor) -> Result<*mut c_void> {
    start::<O>(descriptor)
        .ok_or_else(|| Error::new(MPI_ERR_BUFFER, "the array section must be contiguous here"))
}

/// A section that is not contiguous. The descriptor itself is gone after the call.
struct Section {
    base: *mut u8,
    element_bytes: usize,
    dimensions: Vec<(isize, isize)>,
}

impl Section {
    unsafe fn new(descriptor: *const Descriptor) -> Self {
        let Descriptor { base, element_bytes, .. } = *descriptor;
        Self { base, element_bytes, dimensions: dimensions(descriptor).collect() }
    }

    fn elements(&self) -> usize {
        self.dimensions.iter().map(|dimension| dimension.0 as usize).product()
    }

    /// Where an element lies, in bytes from the first.
    fn place(&self, element: usize) -> isize {
        let step = |(rest, place), &(extent, stride): &(isize, isize)| {
            (rest / extent, place + rest % extent * stride)
        };
        self.dimensions.iter().fold((element as isize, 0), step).1
    }
}

struct Copy {
    section: Section,
    /// What MPI works on. Its words align it for any type.
    words: Vec<u128>,
    /// The same as it was before. The program may change the elements that MPI does not write.
    before: Vec<u8>,
}

impl Copy {
    unsafe fn gather(&mut self) {
        let Self { section, words, before } = self;
        for (element, bytes) in before.chunks_mut(section.element_bytes.max(1)).enumerate() {
            section
                .base
                .offset(section.place(element))
                .copy_to_nonoverlapping(bytes.as_mut_ptr(), bytes.len());
        }
        words.as_mut_ptr().cast::<u8>().copy_from_nonoverlapping(before.as_ptr(), before.len());
    }

    unsafe fn scatter(&self) {
        let size = self.section.element_bytes.max(1);
        let now = std::slice::from_raw_parts(self.words.as_ptr().cast::<u8>(), self.before.len());
        let pairs = now.chunks(size).zip(self.before.chunks(size)).enumerate();
        for (element, (now, _)) in pairs.filter(|(_, (now, before))| now != before) {
            self.section
                .base
                .offset(self.section.place(element))
                .copy_from_nonoverlapping(now.as_ptr(), size);
        }
    }
}

#[derive(Default)]
pub struct Copies(Vec<Copy>);

impl Copies {
    pub unsafe fn add<O: FortranCodec>(&mut self, descriptor: *const Descriptor) -> *mut c_void {
        start::<O>(descriptor).unwrap_or_else(|| {
            let section = Section::new(descriptor);
            let bytes = section.elements() * section.element_bytes;
            let mut copy = Copy {
                section,
                words: vec![0; bytes.div_ceil(size_of::<u128>())],
                before: vec![0; bytes],
            };
            copy.gather();
            self.0.push_mut(copy).words.as_mut_ptr().cast()
        })
    }

    /// `made` is the call's new request, and whether that is persistent.
    pub unsafe fn finish<O: FortranCodec>(self, made: Option<(*mut Encoded<O, Request>, bool)>) {
        let Some((place, persistent)) = made.filter(|_| !self.0.is_empty()) else {
            return self.0.iter().for_each(|copy| copy.scatter());
        };
        let copies = WithCopies(self.0.into());
        *place = Encoded::encode(requests::create([(*place).decode()], copies, persistent));
    }
}

struct WithCopies(std::cell::RefCell<Vec<Copy>>);

// SAFETY, for both: the sections are the program's buffers for as long as the request is active.
impl Operation for WithCopies {
    fn start(&self, parts: &Parts) -> Result {
        self.0.borrow_mut().iter_mut().for_each(|copy| unsafe { copy.gather() });
        ().start(parts)
    }

    fn finish(&self, status: Status) -> Option<Status> {
        self.0.borrow().iter().for_each(|copy| unsafe { copy.scatter() });
        Some(status)
    }
}

/// A buffer, a count and a datatype that reach the elements of a section where they lie.
pub struct Typed<O: FortranCodec, C> {
    base: *mut c_void,
    count: C,
    datatype: Encoded<O, Datatype>,
    made: Option<Temporary>,
}

impl<O: FortranCodec, C: Number> Typed<O, C> {
    pub unsafe fn new(
        descriptor: *const Descriptor,
        count: *const C,
        datatype: *const Encoded<O, Datatype>,
    ) -> Result<Self> {
        let (count, datatype) = (*count, *datatype);
        if let Some(base) = start::<O>(descriptor).or((count.wide() <= 0).then(null_mut)) {
            return Ok(Self { base, count, datatype, made: None });
        }
        let (section, member) = (Section::new(descriptor), datatype.decode());
        let (size, extent) = match span_of(member)? {
            (0, extent @ 1..) if section.element_bytes % extent as usize == 0 => {
                (section.element_bytes, extent as usize)
            }
            _ => {
                let cause =
                    "the datatype spans elements of an array section that is not contiguous";
                return Err(Error::new(MPI_ERR_UNSUPPORTED_OPERATION, cause));
            }
        };
        if count.wide() as usize > section.elements() * (size / extent) {
            return Err(Error::new(MPI_ERR_COUNT, "the count exceeds the array section"));
        }
        let place =
            |byte: usize| ((section.place(byte / size) + (byte % size) as isize) as Count, member);
        let blocks: Vec<_> =
            (0..count.wide() as usize).map(|index| place(index * extent)).collect();
        let made = Temporary::joined(&blocks)?.committed()?;
        let datatype = Encoded::new(made.0.adopt::<O>());
        Ok(Self {
            base: section.base.cast(),
            count: C::or_undefined(1),
            datatype,
            made: Some(made),
        })
    }

    pub fn arguments(&mut self) -> [*mut c_void; 3] {
        [self.base, (&raw mut self.count).cast(), (&raw mut self.datatype).cast()]
    }
}

impl<O: FortranCodec, C> Drop for Typed<O, C> {
    fn drop(&mut self) {
        if self.made.is_some() {
            O::release_handle(HandleKind::Datatype, self.datatype.0.widen());
        }
    }
}
