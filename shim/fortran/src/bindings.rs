//! The libraries of `spec/fortran.toml`, and their variants in `mpi_f08`.

use crate::binding::Binding;
use anympi_abi as abi;
use anympi_bridge::blocks::{self, Layout};
use std::marker::PhantomData;
use std::mem::transmute;

pub struct Standard;
pub struct Mpich;
pub struct Openmpi;
pub struct Ilp64;

impl Binding for Standard {
    type Abi = abi::Standard;
    type Int = i32;
    type Status = [i32; 8];
    const LAYOUT: &'static Layout = &blocks::STANDARD;
}

impl Binding for Mpich {
    type Abi = abi::Mpich;
    type Int = i32;
    type Status = [i32; 5];
    const LAYOUT: &'static Layout = &blocks::MPICH;
}

impl Binding for Openmpi {
    type Abi = abi::OpenMpi;
    type Int = i32;
    type Status = [i32; 6];
    const LAYOUT: &'static Layout = &blocks::OPENMPI;
    const OBJECT_BIT: usize = anympi_bridge::OPEN_MPI_OBJECT_BIT;
}

impl Binding for Ilp64 {
    type Abi = abi::Mpich;
    type Int = i64;
    type Status = [i64; 5];
    const LAYOUT: &'static Layout = &blocks::ILP64;
    const HAS_STATUS_OF_C: bool = false;

    fn status_to_c(status: &[i64; 5]) -> abi::MpichStatus {
        // SAFETY: it is five integers.
        unsafe { transmute(status.map(|field| field as i32)) }
    }

    fn status_from_c(status: &abi::MpichStatus) -> [i64; 5] {
        // SAFETY: as above.
        unsafe { transmute::<abi::MpichStatus, [i32; 5]>(*status) }.map(i64::from)
    }
}

pub struct Modern<B>(PhantomData<B>);

impl<B: Binding> Binding for Modern<B> {
    type Abi = B::Abi;
    type Int = B::Int;
    type Status = B::Status;
    const LAYOUT: &'static Layout = B::LAYOUT;
    const OBJECT_BIT: usize = B::OBJECT_BIT;
    const IS_MODERN: bool = true;
}

#[cfg(test)]
mod tests {
    use super::*;
    use proptest::prelude::*;

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: proptest::test_runner::RngSeed::Fixed(1), ..Default::default() })]

        #[test]
        fn statuses_come_back_whole(fields: [i32; 5]) {
            let wide = fields.map(i64::from);
            prop_assert_eq!(Ilp64::status_from_c(&Ilp64::status_to_c(&wide)), wide);
        }
    }
}
