//! The small procedures that the vendors' Fortran libraries have beside MPI's functions. They all have one
//! signature here, and take no notice of the arguments that they do not have.

use crate::arguments::set_ierror;
use crate::binding::{Address, Binding};

pub type Arguments = [Address; 7];

unsafe fn duplicate<B: Binding, T: Copy>([.., old, new, flag, ierror]: Arguments) -> i32 {
    (*new.cast::<T>(), *flag.cast()) = (*old.cast(), B::Int::from(1));
    succeed::<B>(ierror)
}

unsafe fn succeed<B: Binding>(ierror: Address) -> i32 {
    set_ierror::<B>(ierror, 0);
    0
}

pub unsafe fn duplicate_address<B: Binding>(arguments: Arguments) -> i32 {
    duplicate::<B, isize>(arguments)
}

pub unsafe fn duplicate_integer<B: Binding>(arguments: Arguments) -> i32 {
    duplicate::<B, B::Int>(arguments)
}

pub unsafe fn copy_nothing<B: Binding>([.., flag, ierror]: Arguments) -> i32 {
    *flag.cast() = B::Int::from(0);
    succeed::<B>(ierror)
}

pub unsafe fn delete_nothing<B: Binding>([_, _, _, _, ierror, ..]: Arguments) -> i32 {
    succeed::<B>(ierror)
}

/// `MPI_F_sync_reg` only has to be a call, and `MPI_CONVERSION_FN_NULL` only an address.
#[allow(clippy::extra_unused_type_parameters)]
pub unsafe fn do_nothing<B: Binding>(_: Arguments) -> i32 {
    0
}

pub unsafe fn size_is<B: Binding, const BYTES: i32>([_, size, ierror, ..]: Arguments) -> i32 {
    *size.cast() = B::Int::from(BYTES);
    succeed::<B>(ierror)
}

pub unsafe fn copy_status<B: Binding>([from, to, ierror, ..]: Arguments) -> i32 {
    *to.cast::<B::Status>() = *from.cast();
    succeed::<B>(ierror)
}

pub unsafe fn is_equal<B: Binding>([one, other, ..]: Arguments) -> i32 {
    (*one.cast::<B::Handle>() == *other.cast()).into()
}

pub unsafe fn is_unequal<B: Binding>(arguments: Arguments) -> i32 {
    1 - is_equal::<B>(arguments)
}
