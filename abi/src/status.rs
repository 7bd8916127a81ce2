//! Each ABI's `MPI_Status`.

use crate::{Code, Count, MPI_ANY_SOURCE, MPI_ANY_TAG, MPI_SUCCESS, Rank, Tag};
use crate::{MPICH, OPENMPI, STANDARD};
use std::mem::offset_of;
use std::ptr::read_volatile;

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
    /// The source, and the tag above it. They are neighbours in every ABI.
    fn envelope(&self) -> u64;
    fn set_envelope(&mut self, envelope: u64);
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
#[repr(C, align(8))]
pub struct OpenMpiStatus {
    source: i32,
    tag: i32,
    error: i32,
    cancelled: i32,
    /// The two halves of a `size_t`.
    bytes: [u32; 2],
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
        fn envelope(&self) -> u64 {
            const { assert!(offset_of!($status, tag) == offset_of!($status, source) + 4) };
            // SAFETY: these are the bytes of the two fields.
            unsafe { std::ptr::from_ref(self).byte_add(offset_of!($status, source)).cast::<u64>().read_unaligned() }
        }

        #[inline]
        fn set_envelope(&mut self, envelope: u64) {
            // SAFETY: as in `envelope`.
            unsafe { std::ptr::from_mut(self).byte_add(offset_of!($status, source)).cast::<u64>().write_unaligned(envelope) }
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
        // Packing changes nothing in a small count.
        if self.bytes[1] | self.cancelled as u32 == 0 {
            return Extent(self.bytes[0].into());
        }
        std::hint::cold_path();
        // SAFETY: these are references. Reading again keeps registers free on the path above.
        let ([low, high], cancelled) =
            unsafe { (read_volatile(&self.bytes), read_volatile(&self.cancelled)) };
        Extent::new(Count::from(high) << 32 | Count::from(low), cancelled != 0)
    }

    #[inline]
    fn set_extent(&mut self, extent: Extent) {
        (self.bytes, self.cancelled) = ([extent.0 as u32, 0], 0);
        if extent.0 >> 32 != 0 {
            std::hint::cold_path();
            (self.bytes[1], self.cancelled) =
                ((extent.bytes() >> 32) as u32, extent.is_cancelled().into());
        }
    }
}
