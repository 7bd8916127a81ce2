//! The descriptors in which `mpi_f08` passes buffers. One symbol serves all compilers, so each descriptor is told
//! by what it holds.

use crate::binding::Address;
use anympi_bridge::Section;

/// `spec/fortran.toml` explains the fields.
struct Format {
    element_bytes: usize,
    rank: usize,
    dimensions: usize,
    extent: usize,
    lower_bound: Option<usize>,
    stride: usize,
    stride_unit: Option<usize>,
}

const DIMENSION_BYTES: usize = 24;

trait Reading: Sized {
    unsafe fn read(descriptor: Address, format: &Format) -> Option<Self>;
}

include!(concat!(env!("OUT_DIR"), "/descriptors.rs"));

#[inline(always)]
unsafe fn field<T: Copy>(descriptor: Address, offset: usize) -> T {
    *descriptor.byte_add(offset).cast()
}

impl Format {
    /// The extent and the stride in bytes of each. An assumed size shows as a negative extent.
    #[inline(always)]
    unsafe fn dimensions(&self, descriptor: Address) -> impl Iterator<Item = (i64, i64)> {
        (0..field::<u8>(descriptor, self.rank).into()).map(move |index: usize| {
            let own = |offset| {
                field::<i64>(descriptor, self.dimensions + index * DIMENSION_BYTES + offset)
            };
            let unit = self.stride_unit.map_or(1, |offset| field(descriptor, offset));
            (
                own(self.extent) - self.lower_bound.map_or(0, |it| own(it) - 1),
                own(self.stride).wrapping_mul(unit),
            )
        })
    }
}

impl Reading for Address {
    #[inline(always)]
    unsafe fn read(descriptor: Address, format: &Format) -> Option<Self> {
        let mut bytes = field::<i64>(descriptor, format.element_bytes);
        for (extent, stride) in format.dimensions(descriptor) {
            if stride != bytes && extent > 1 {
                return None;
            }
            bytes = bytes.wrapping_mul(extent);
        }
        Some(field(descriptor, 0))
    }
}

impl Reading for Section {
    unsafe fn read(descriptor: Address, format: &Format) -> Option<Self> {
        let (base, element_bytes) = (field(descriptor, 0), field(descriptor, format.element_bytes));
        Some(Self { base, element_bytes, dimensions: format.dimensions(descriptor).collect() })
    }
}

/// The address of a buffer that is contiguous.
#[inline(always)]
pub unsafe fn start(descriptor: Address) -> Option<Address> {
    read_as(descriptor)
}

/// `None` for the descriptor of a compiler that we do not know.
pub unsafe fn section(descriptor: Address) -> Option<Section> {
    read_as(descriptor)
}

#[cfg(test)]
mod tests {
    use super::*;
    use proptest::prelude::*;

    /// As gfortran, flang and ifx describe a row of 4-byte integers.
    fn rows(extent: i64, step: i64) -> [Vec<i64>; 3] {
        [
            vec![64, -step, 4, 0x101 << 32, 4, step, 1, extent],
            vec![64, 4, 20240719 | 0x901 << 32, 1, extent, 4 * step],
            vec![64, 4, 0, 1, 1, 0, extent, 4 * step, 1],
        ]
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: proptest::test_runner::RngSeed::Fixed(1), ..Default::default() })]

        #[test]
        fn all_compilers_mean_the_same(extent in 2..1i64 << 40, step in -3..4i64) {
            let meant = Section { base: 64 as Address, element_bytes: 4, dimensions: smallvec::smallvec![(extent, 4 * step)] };
            for mut words in rows(extent, step) {
                // SAFETY: it is a whole descriptor.
                unsafe {
                    prop_assert_eq!(section(words.as_mut_ptr().cast()), Some(meant.clone()));
                    prop_assert_eq!(start(words.as_mut_ptr().cast()).is_some(), step == 1);
                }
            }
        }
    }

    #[test]
    fn another_compiler_s_is_not_read() {
        // SAFETY: it is longer than any mark reaches.
        assert_eq!(unsafe { section([64, 35, 1, 26, 4, 0i64].as_mut_ptr().cast()) }, None);
    }
}
