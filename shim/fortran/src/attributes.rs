//! Attributes as Fortran reads and writes them. `narrow` is for MPI-1's functions, which take a default `INTEGER`.

use crate::arguments;
use crate::binding::{Address, Binding, Int};
use crate::front::services;
use crate::kinds;
use anympi_abi::{Abi, Aint, ConstantKind, Keyval, MPI_WIN_BASE, MPI_WIN_SIZE};
use std::marker::PhantomData;

pub unsafe fn read<B: Binding>(place: Address, narrow: bool) -> Aint {
    if narrow { (*place.cast::<B::Int>()).into() as Aint } else { *place.cast() }
}

pub unsafe fn given<B: Binding>(place: Address, narrow: bool) -> Address {
    services().attribute_cell(read::<B>(place, narrow))
}

pub struct Wanted<B>(Address, PhantomData<B>);

/// No attribute that C has set points here.
static UNWRITTEN: u8 = 0;

impl<B: Binding> Wanted<B> {
    pub fn new() -> Self {
        Self((&raw const UNWRITTEN) as Address, PhantomData)
    }

    pub fn inner(&mut self) -> *mut Address {
        &raw mut self.0
    }

    /// A predefined attribute is a pointer to its value, except for a window's base.
    pub unsafe fn finish(&self, place: Address, keyval: Address, narrow: bool) {
        let keyvals = B::Abi::DESCRIPTION.constants(ConstantKind::Keyval);
        let predefined = keyvals.by_encoded(arguments::given::<B, kinds::Keyval>(keyval));
        let value = match predefined.map(|it| Keyval(it.canonical)) {
            _ if self.0 == Self::new().0 => return,
            Some(MPI_WIN_BASE) => self.0 as Aint,
            Some(MPI_WIN_SIZE) => *self.0.cast(),
            Some(_) => *self.0.cast::<i32>() as Aint,
            None => services().attribute_integer(self.0),
        };
        if narrow { *place.cast() = B::Int::truncate(value as i64) } else { *place.cast() = value }
    }
}
