//! Each ABI's `MPI_Status`. A caller's may be uninitialised, so all access is through pointers.

use crate::{Code, Count, MPI_ANY_SOURCE, MPI_ANY_TAG, MPI_SUCCESS, Rank, Tag};
use crate::{MPICH, OPENMPI, STANDARD, StatusLayout};

/// The private part of a status: a byte count and a cancelled bit. It is packed as MPICH packs it,
/// since that is the tightest: the count's low word, then its high word above the bit.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[repr(C, packed(4))]
pub struct Payload(u64);

impl Payload {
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

/// A status whose public fields hold its own ABI's values. The functions need a pointer to one, and those
/// that read need their fields written.
#[expect(clippy::missing_safety_doc, reason = "it stands above")]
pub trait StatusFields: Copy + Default + 'static {
    const LAYOUT: StatusLayout;

    unsafe fn payload(status: *const Self) -> Payload;
    unsafe fn set_payload(status: *mut Self, payload: Payload);

    /// The source and the tag, which are neighbours in every ABI.
    #[inline]
    fn envelope(status: *const Self) -> *mut [i32; 2] {
        const { assert!(size_of::<Self>() == Self::LAYOUT.size) };
        const { assert!(align_of::<Self>() == Self::LAYOUT.alignment) };
        const { assert!(Self::LAYOUT.tag == Self::LAYOUT.source + 4) };
        status.wrapping_byte_add(Self::LAYOUT.source).cast_mut().cast()
    }

    #[inline]
    fn error(status: *const Self) -> *mut i32 {
        status.wrapping_byte_add(Self::LAYOUT.error).cast_mut().cast()
    }
}

#[derive(Clone, Copy, Debug, Default)]
#[repr(C)]
pub struct Status {
    pub source: Rank,
    pub tag: Tag,
    pub error: Code,
    pub payload: Payload,
    spare: [i32; 3],
}

#[derive(Clone, Copy, Default)]
#[repr(C)]
pub struct MpichStatus {
    payload: Payload,
    public: [i32; 3],
}

#[derive(Clone, Copy, Default)]
#[repr(C, align(8))]
pub struct OpenMpiStatus {
    public: [i32; 3],
    cancelled: i32,
    /// The two halves of a `size_t`.
    bytes: [u32; 2],
}

impl Status {
    pub const EMPTY: Self = Self {
        source: MPI_ANY_SOURCE,
        tag: MPI_ANY_TAG,
        error: MPI_SUCCESS,
        payload: Payload(0),
        spare: [0; 3],
    };
}

macro_rules! with_packed_payload {
    ($($status:ty: $description:expr),*) => {$(
        impl StatusFields for $status {
            const LAYOUT: StatusLayout = $description.status;

            #[inline]
            unsafe fn payload(status: *const Self) -> Payload {
                // SAFETY: the trait's.
                unsafe { (*status).payload }
            }

            #[inline]
            unsafe fn set_payload(status: *mut Self, payload: Payload) {
                // SAFETY: the trait's.
                unsafe { (*status).payload = payload }
            }
        }
    )*};
}
with_packed_payload!(Status: STANDARD, MpichStatus: MPICH);

impl StatusFields for OpenMpiStatus {
    const LAYOUT: StatusLayout = OPENMPI.status;

    #[inline]
    unsafe fn payload(status: *const Self) -> Payload {
        // SAFETY: the trait's.
        unsafe {
            // Packing changes nothing in a small count.
            if (*status).bytes[1] | (*status).cancelled as u32 == 0 {
                return Payload((*status).bytes[0].into());
            }
            crate::cold_path();
            // Reading again keeps registers free on the path above.
            let [low, high] = (&raw const (*status).bytes).read_volatile();
            let cancelled = (&raw const (*status).cancelled).read_volatile();
            Payload::new(Count::from(high) << 32 | Count::from(low), cancelled != 0)
        }
    }

    #[inline]
    unsafe fn set_payload(status: *mut Self, payload: Payload) {
        // SAFETY: the trait's.
        unsafe {
            ((*status).bytes, (*status).cancelled) = ([payload.0 as u32, 0], 0);
            if payload.0 >> 32 != 0 {
                crate::cold_path();
                (*status).bytes[1] = (payload.bytes() >> 32) as u32;
                (*status).cancelled = payload.is_cancelled().into();
            }
        }
    }
}
