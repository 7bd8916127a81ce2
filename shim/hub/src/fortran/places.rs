//! Fortran's sentinels are variables, known by their addresses.

/// The variable of `mpif.h`, and then that of `mpi_f08` where it is another.
pub type Places = &'static [*const u8];

pub struct Sentinels {
    pub bottom: Places,
    pub in_place: Places,
    pub status_ignore: Places,
    pub statuses_ignore: Places,
    pub errcodes_ignore: Places,
    pub argv_null: Places,
    pub argvs_null: Places,
    pub unweighted: Places,
    pub weights_empty: Places,
    pub buffer_automatic: Places,
}

/// Exports common blocks or module variables of the given sizes. A program that defines one too makes
/// everyone use its own.
#[macro_export]
macro_rules! fortran_blocks {
    ($($symbol:ident $bytes:literal)*) => {$(
        #[unsafe(no_mangle)]
        static mut $symbol: [u8; $bytes] = [0; $bytes];
    )*};
}

/// The addresses of blocks, each with an offset or without.
#[macro_export]
macro_rules! places {
    ($($symbol:ident $(+ $offset:literal)?),*) => {
        &[$((&raw const $symbol).cast::<u8>()$(.wrapping_add($offset))?),*]
    };
}
