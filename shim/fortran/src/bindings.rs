//! The libraries of `spec/fortran.toml`, and their variants in `mpi_f08`.

use crate::binding::Binding;
use anympi_abi::{self as abi, StatusFields};
use anympi_bridge::blocks::{self, Layout};
use std::marker::PhantomData;
use std::mem::transmute;

pub struct Standard;
pub struct Mpich;
pub struct Openmpi;
pub struct Ilp64;
/// Intel MPI's `mpi_f08` for the standard ABI. Its status has MPICH's layout and the standard's values.
pub struct StandardDialect;

impl Binding for Standard {
    type Abi = abi::Standard;
    type Int = i32;
    type Handle = i32;
    type Status = [i32; 8];
    const LAYOUT: &'static Layout = &blocks::STANDARD;
}

impl Binding for Mpich {
    type Abi = abi::Mpich;
    type Int = i32;
    type Handle = i32;
    type Status = [i32; 5];
    const LAYOUT: &'static Layout = &blocks::MPICH;
}

impl Binding for Openmpi {
    type Abi = abi::OpenMpi;
    type Int = i32;
    type Handle = i32;
    type Status = [i32; 6];
    const LAYOUT: &'static Layout = &blocks::OPENMPI;
    const OBJECT_BIT: usize = anympi_bridge::OPEN_MPI_OBJECT_BIT;
}

impl Binding for Ilp64 {
    type Abi = abi::Mpich;
    type Int = i64;
    type Handle = i64;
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

fn rearranged<From: StatusFields, To: StatusFields>(from: &From) -> To {
    let mut to = To::default();
    // SAFETY: both are whole statuses.
    unsafe {
        *To::envelope(&raw mut to) = *From::envelope(from);
        *To::error(&raw mut to) = *From::error(from);
        To::set_payload(&mut to, From::payload(from));
    }
    to
}

impl Binding for StandardDialect {
    type Abi = abi::Standard;
    type Int = i32;
    type Handle = i64;
    type Status = abi::MpichStatus;
    const LAYOUT: &'static Layout = &blocks::STANDARD;
    const HAS_STATUS_OF_C: bool = false;
    const HAS_HANDLES_OF_C: bool = true;
    const IS_MODERN: bool = true;

    fn status_to_c(status: &abi::MpichStatus) -> abi::Status {
        rearranged(status)
    }

    fn status_from_c(status: &abi::Status) -> abi::MpichStatus {
        rearranged(status)
    }
}

pub struct Modern<B>(PhantomData<B>);

impl<B: Binding> Binding for Modern<B> {
    type Abi = B::Abi;
    type Int = B::Int;
    type Handle = B::Handle;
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
            let in_c = StandardDialect::status_to_c(&Mpich::status_to_c(&fields));
            prop_assert_eq!((in_c.source.0, in_c.tag.0, in_c.error.0), (fields[2], fields[3], fields[4]));
            prop_assert_eq!(Mpich::status_from_c(&StandardDialect::status_from_c(&in_c)), fields);
        }
    }
}
