//! The objects whose addresses are Open MPI's predefined handles. Nothing reads what is in them.

use anympi_hub::abi::*;

#[repr(C, align(32))]
pub struct Object<const BYTES: usize>(pub [u8; BYTES]);

/// A symbol's name and address. Where the program has a copy of the object, it is the copy's.
pub struct Located(pub &'static str, pub *const u8);

// SAFETY: the address is only compared.
unsafe impl Sync for Located {}

/// Exports objects of the given sizes, and makes a list of them.
macro_rules! objects {
    ($list:ident: $($symbol:ident $bytes:literal)*) => {
        $(
            #[unsafe(no_mangle)]
            static mut $symbol: $crate::objects::Object<$bytes> = $crate::objects::Object([0; $bytes]);
        )*
        static $list: &[$crate::objects::Located] =
            &[$($crate::objects::Located(stringify!($symbol), (&raw const $symbol).cast())),*];
    };
}

// The header can name these datatypes, but no other ABI has them. Using one is an error.
objects!(_UNTRANSLATED:
    ompi_mpi_ldblcplex 512 ompi_mpi_c_short_float_complex 512 ompi_mpi_cxx_sfltcplex 512);

// MLIR's `mpi` dialect leaves the `op_` out of these names.
objects!(MISSPELT:
    ompi_mpi_no_op 2048 ompi_mpi_max 2048 ompi_mpi_min 2048 ompi_mpi_sum 2048 ompi_mpi_prod 2048
    ompi_mpi_land 2048 ompi_mpi_band 2048 ompi_mpi_lor 2048 ompi_mpi_bor 2048 ompi_mpi_lxor 2048
    ompi_mpi_bxor 2048 ompi_mpi_minloc 2048 ompi_mpi_maxloc 2048 ompi_mpi_replace 2048);

/// The canonical handle, or 0.
#[cold]
pub fn misspelt_operation(address: usize) -> usize {
    let name = MISSPELT.iter().find(|object| object.1.addr() == address).map(|object| object.0);
    let is_meant = |named: &&Named<HandleKind>| {
        name.is_some_and(|name| name["ompi_".len()..].eq_ignore_ascii_case(named.name))
    };
    STANDARD.handles.iter().find(is_meant).map_or(0, |named| named.canonical)
}
