//! The lengths of arrays, and which are significant. The spec names these functions.

use crate::binding::{Address, Binding, Int};
use crate::front::services;
use crate::{handles, sentinels};
use anympi_abi::HandleKind;
use anympi_bridge::Measure;
use anympi_bridge::blocks::Sentinel;

/// A negative length is for C to refuse.
#[inline(always)]
pub unsafe fn of<N: Int>(count: Address) -> usize {
    (*count.cast::<N>()).into().max(0) as usize
}

unsafe fn measure<B: Binding>(what: Measure, comm: Address) -> usize {
    services().measure(what, handles::integer_at::<B>(HandleKind::Comm, comm))
}

macro_rules! measures {
    ($($name:ident $what:ident)*) => {$(
        pub unsafe fn $name<B: Binding>(comm: Address) -> usize {
            measure::<B>(Measure::$what, comm)
        }
    )*};
}
measures!(members Members peers Peers sources Sources destinations Destinations dimensions Dimensions);

pub unsafe fn is_rank<B: Binding>(rank: Address, comm: Address) -> bool {
    measure::<B>(Measure::IsRank((*rank.cast::<B::Int>()).narrow()), comm) == 1
}

unsafe fn each<B: Binding>(
    count: Address,
    numbers: Address,
) -> impl DoubleEndedIterator<Item = usize> {
    (0..of::<B::Int>(count))
        .map(move |index| of::<B::Int>(numbers.cast::<B::Int>().add(index).cast()))
}

pub unsafe fn total<B: Binding>(count: Address, lengths: Address) -> usize {
    each::<B>(count, lengths).sum()
}

pub unsafe fn last<B: Binding>(count: Address, ends: Address) -> usize {
    each::<B>(count, ends).next_back().unwrap_or(0)
}

pub fn not_in_place<B: Binding>(buffer: Address) -> bool {
    !sentinels::is::<B>(Sentinel::InPlace, buffer)
}
