//! Each ABI's `MPI_Status`.

use crate::{Code, Count, MPI_ANY_SOURCE, MPI_ANY_TAG, MPI_SUCCESS, Rank, Tag};
use crate::{MPICH, OPENMPI, STANDARD};
use std::mem::offset_of;

/// The private part of a status: a byte count and a cancelled bit. It is packed as MPICH packs it,
/// since that is the tightest: the count's low word, then its high word above the bit.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[repr(C, packed(4))]
pub struct Extent(u64);

impl Extent {
    #[inline]
    pub const fn new(bytes: Count, cancelled: bool) -> Self {
        let bytes = bytes as u64;
        // Adding the high word to itself shifts it up by one.
        Self(bytes.wrapping_add(bytes & !0xffff_ffff) | (cancelled as u64) << 32)
    }

    #[inline]
    pub const fn bytes(self) -> Count {
        (self.0 & 0xffff_ffff | self.0 >> 33 << 32) as Count
    }

    #[inline]
    pub const fn is_cancelled(self) -> bool {
        self.0 >> 32 & 1 != 0
    }
}

/// Access to a status whose public fields hold its own ABI's values.
pub trait StatusFields: Copy + Default + 'static {
    fn source(&mut self) -> &mut i32;
    fn tag(&mut self) -> &mut i32;
    fn error(&mut self) -> &mut i32;
    fn extent(&self) -> Extent;
    fn set_extent(&mut self, extent: Extent);
}

#[derive(Clone, Copy, Debug, Default)]
#[repr(C)]
pub struct Status {
    pub source: Rank,
    pub tag: Tag,
    pub error: Code,
    pub extent: Extent,
    spare: [i32; 3],
}

#[derive(Clone, Copy, Default)]
#[repr(C)]
pub struct MpichStatus {
    extent: Extent,
    source: i32,
    tag: i32,
    error: i32,
}

#[derive(Clone, Copy, Default)]
#[repr(C)]
pub struct OpenMpiStatus {
    source: i32,
    tag: i32,
    error: i32,
    cancelled: i32,
    bytes: usize,
}

impl Status {
    pub const EMPTY: Self = Self {
        source: MPI_ANY_SOURCE,
        tag: MPI_ANY_TAG,
        error: MPI_SUCCESS,
        extent: Extent(0),
        spare: [0; 3],
    };
}

macro_rules! public_fields {
    ($status:ty, $description:expr $(, $inner:tt)?) => {
        #[inline]
        fn source(&mut self) -> &mut i32 {
            const { assert!(size_of::<$status>() == $description.status.size) };
            const { assert!(align_of::<$status>() == $description.status.alignment) };
            const { assert!(offset_of!($status, source) == $description.status.source) };
            &mut self.source $(.$inner)?
        }

        #[inline]
        fn tag(&mut self) -> &mut i32 {
            const { assert!(offset_of!($status, tag) == $description.status.tag) };
            &mut self.tag $(.$inner)?
        }

        #[inline]
        fn error(&mut self) -> &mut i32 {
            const { assert!(offset_of!($status, error) == $description.status.error) };
            &mut self.error $(.$inner)?
        }
    };
}

macro_rules! packed_extent {
    () => {
        #[inline]
        fn extent(&self) -> Extent {
            self.extent
        }

        #[inline]
        fn set_extent(&mut self, extent: Extent) {
            self.extent = extent;
        }
    };
}

impl StatusFields for Status {
    public_fields!(Status, STANDARD, 0);
    packed_extent!();
}

impl StatusFields for MpichStatus {
    public_fields!(MpichStatus, MPICH);
    packed_extent!();
}

impl StatusFields for OpenMpiStatus {
    public_fields!(OpenMpiStatus, OPENMPI);

    #[inline]
    fn extent(&self) -> Extent {
        Extent::new(self.bytes as Count, self.cancelled != 0)
    }

    #[inline]
    fn set_extent(&mut self, extent: Extent) {
        self.bytes = extent.bytes() as usize;
        self.cancelled = extent.is_cancelled().into();
    }
}
