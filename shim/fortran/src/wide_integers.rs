//! The datatypes of a program whose default integers have 8 bytes. Its library stands on the MPICH front, where a
//! handle is its integer.

use crate::binding::{Address, Binding};
use crate::handles::integer_of;
use anympi_abi::*;
use std::sync::OnceLock;

unsafe extern "C" {
    fn PMPI_Type_contiguous(count: i32, member: i32, new: &mut i32) -> i32;
    fn PMPI_Type_commit(datatype: &mut i32) -> i32;
    fn PMPI_Type_free(datatype: &mut i32) -> i32;
    fn PMPI_Op_create(function: Address, commutes: i32, new: &mut i32) -> i32;
    fn PMPI_Op_free(operation: &mut i32) -> i32;
    fn PMPI_Comm_create_keyval(copy: usize, delete: Address, new: &mut i32, state: usize) -> i32;
    fn PMPI_Comm_set_attr(comm: i32, keyval: i32, value: usize) -> i32;
    fn PMPI_Comm_free_keyval(keyval: &mut i32) -> i32;
}

/// No ABI has a pair of wide integers, and so no `MPI_MAXLOC` or `MPI_MINLOC` for one.
#[derive(Clone, Copy, Default)]
struct Pair {
    datatype: i32,
    operations: [i32; 2],
}

static PAIR: OnceLock<Pair> = OnceLock::new();

unsafe extern "C" fn locate<const SIGN: i128>(
    from: *const [i64; 2],
    to: *mut [i64; 2],
    count: &i32,
) {
    let rank = |[value, place]: [i64; 2]| (SIGN * i128::from(value), place);
    for index in 0..*count as usize {
        *to.add(index) = std::cmp::min_by_key(*from.add(index), *to.add(index), |it| rank(*it));
    }
}

/// MPICH reports what is left at its end.
unsafe extern "C" fn free_pair() -> i32 {
    let Pair { mut datatype, operations: [mut largest, mut smallest] } = *PAIR.wait();
    PMPI_Type_free(&mut datatype) | PMPI_Op_free(&mut largest) | PMPI_Op_free(&mut smallest)
}

#[cold]
unsafe fn pair<B: Binding>() -> Pair {
    *PAIR.get_or_init(|| {
        let (mut pair, mut keyval) = (Pair::default(), 0);
        PMPI_Type_contiguous(2, const { integer_of::<B>(MPI_INTEGER8.0) }, &mut pair.datatype);
        PMPI_Type_commit(&mut pair.datatype);
        PMPI_Op_create(locate::<-1> as Address, 1, &mut pair.operations[0]);
        PMPI_Op_create(locate::<1> as Address, 1, &mut pair.operations[1]);
        PMPI_Comm_create_keyval(0, free_pair as Address, &mut keyval, 0);
        PMPI_Comm_set_attr(const { integer_of::<B>(MPI_COMM_SELF.0) }, keyval, 0);
        PMPI_Comm_free_keyval(&mut keyval);
        pair
    })
}

#[inline(always)]
pub unsafe fn datatype<B: Binding>(given: i32) -> i32 {
    match given {
        _ if given == const { integer_of::<B>(MPI_INTEGER.0) } => {
            const { integer_of::<B>(MPI_INTEGER8.0) }
        }
        // Unlike Fortran's integers, C's take the logical operations.
        _ if given == const { integer_of::<B>(MPI_LOGICAL.0) } => {
            const { integer_of::<B>(MPI_INT64_T.0) }
        }
        _ if given == const { integer_of::<B>(MPI_2INTEGER.0) } => pair::<B>().datatype,
        _ => given,
    }
}

/// The operation that a call applies to a datatype.
#[inline(always)]
pub unsafe fn operation<B: Binding>(given: Address, datatype: Address) -> <B::Abi as Abi>::Handle {
    let located = const { [integer_of::<B>(MPI_MAXLOC.0), integer_of::<B>(MPI_MINLOC.0)] };
    let is_pair = size_of::<B::Int>() == 8
        && *datatype.cast::<i32>() == const { integer_of::<B>(MPI_2INTEGER.0) };
    match located.iter().position(|it| is_pair && *it == *given.cast()) {
        Some(index) => Word::truncate(pair::<B>().operations[index] as usize),
        None => crate::arguments::given::<B, Op>(given),
    }
}
