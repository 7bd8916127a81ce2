//! What stands between a variable of Fortran's and the C function.

use crate::binding::{Address, Binding};
use crate::kinds::Kind;
use smallvec::SmallVec;
use std::mem::MaybeUninit;

/// It is optional in `mpi_f08`.
#[inline(always)]
pub unsafe fn set_ierror<B: Binding>(ierror: Address, code: i32) {
    if !ierror.is_null() {
        *ierror.cast() = B::Int::from(code);
    }
}

#[inline(always)]
pub unsafe fn given<B: Binding, K: Kind<B>>(place: Address) -> K::C {
    K::to_c(*place.cast())
}

#[inline(always)]
unsafe fn first_value<B: Binding, K: Kind<B>>(place: *const K::Fortran, is_output: bool) -> K::C {
    K::UNWRITTEN.filter(|_| is_output).unwrap_or_else(|| K::to_c(*place))
}

/// A value that C writes. It does not hold Fortran's address, which can so stay in a register.
pub struct Scalar<B: Binding, K: Kind<B>>(MaybeUninit<K::C>);

impl<B: Binding, K: Kind<B>> Scalar<B, K> {
    #[inline(always)]
    pub unsafe fn new(place: Address, is_output: bool) -> Self {
        let first = || MaybeUninit::new(first_value::<B, K>(place.cast(), is_output));
        Self(if K::IS_ALIKE { MaybeUninit::uninit() } else { first() })
    }

    #[inline(always)]
    pub fn inner(&mut self, place: Address) -> *mut K::C {
        if K::IS_ALIKE { place.cast() } else { self.0.as_mut_ptr() }
    }

    #[inline(always)]
    pub unsafe fn finish(&self, place: Address, is_output: bool) {
        if K::IS_ALIKE {
            return;
        }
        let value = self.0.assume_init();
        if is_output && let Some(converted) = K::quickly_from_c(value) {
            return *place.cast() = converted;
        }
        if is_output && !K::is_written(value) {
            return anympi_abi::cold_path();
        }
        *place.cast() = K::from_c(value);
    }
}

/// The front copies what it needs after a call, so this can lie on the stack.
pub type Room<T> = SmallVec<[T; 128]>;

pub struct Array<B: Binding, K: Kind<B>> {
    place: *mut K::Fortran,
    inner: *mut K::C,
    converted: usize,
}

impl<B: Binding, K: Kind<B>> Array<B, K> {
    /// `sentinel` is C's value, if `place` is one.
    #[inline(always)]
    pub unsafe fn new(
        place: Address,
        sentinel: Option<Address>,
        length: impl FnOnce() -> Option<usize>,
        is_output: bool,
        room: &mut Room<K::C>,
    ) -> Self {
        let (inner, place) = (sentinel.unwrap_or(place).cast(), place.cast::<K::Fortran>());
        let Some(length) = (!K::IS_ALIKE && sentinel.is_none()).then(length).flatten() else {
            return Self { place, inner, converted: 0 };
        };
        if length > room.inline_size() {
            anympi_abi::cold_path();
            room.grow(length);
        }
        let inner = room.as_mut_ptr();
        if is_output || !K::all_to_c(place, inner, length) {
            (0..length).for_each(|index| {
                *inner.add(index) = first_value::<B, K>(place.add(index), is_output)
            });
        }
        Self { place, inner, converted: length }
    }

    #[inline(always)]
    pub fn inner(&self) -> *mut K::C {
        self.inner
    }

    #[inline(always)]
    pub unsafe fn finish(&self) {
        if self.converted == 0 || K::all_from_c(self.inner, self.place, self.converted) {
            return;
        }
        for index in 0..self.converted {
            if K::is_written(*self.inner.add(index)) {
                *self.place.add(index) = K::from_c(*self.inner.add(index));
            }
        }
    }
}
