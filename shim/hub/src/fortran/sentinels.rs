//! Fortran's sentinels are variables, known by their addresses. Each becomes the front's C value.

use super::FortranSide;
use crate::crossing::{Raw, StatusOn};
use crate::prelude::*;
use crate::side::sentinel;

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

#[inline(always)]
pub fn is(places: Places, given: *mut c_void) -> bool {
    places.iter().any(|&place| place == given.cast())
}

/// Only a descriptor can hold `mpi_f08`'s own, and that has been replaced by now.
#[inline(always)]
fn is_first(places: Places, given: *mut c_void) -> bool {
    places.first() == Some(&given.cast_const().cast())
}

#[inline(always)]
pub fn buffer<O: FortranSide>(given: *mut c_void) -> *mut c_void {
    if is_first(O::SENTINELS.bottom, given) { null_mut() } else { given }
}

#[inline(always)]
pub fn collective_buffer<O: FortranSide>(given: *mut c_void) -> Raw<O, CollectiveBuffer> {
    if is_first(O::SENTINELS.in_place, given) {
        Raw::encode(MPI_IN_PLACE)
    } else {
        Raw::new(buffer::<O>(given).addr())
    }
}

pub fn attached_buffer<O: FortranSide>(given: *mut c_void) -> Raw<O, AttachedBuffer> {
    if is(O::SENTINELS.buffer_automatic, given) {
        Raw::encode(MPI_BUFFER_AUTOMATIC)
    } else {
        Raw::new(given.addr())
    }
}

pub fn detached<O: FortranSide>(buffer: Raw<O, AttachedBuffer>) -> usize {
    let automatic =
        O::SENTINELS.buffer_automatic.last().filter(|_| buffer.decode() == MPI_BUFFER_AUTOMATIC);
    automatic.map_or(buffer.0, |place| place.addr())
}

pub fn weights<O: FortranSide>(given: *mut c_void) -> Raw<O, Weights> {
    match given {
        _ if is(O::SENTINELS.unweighted, given) => Raw::encode(MPI_UNWEIGHTED),
        _ if is(O::SENTINELS.weights_empty, given) => Raw::encode(MPI_WEIGHTS_EMPTY),
        _ => Raw::new(given.addr()),
    }
}

#[inline(always)]
pub fn status<O: FortranSide>(given: *mut c_void) -> *mut StatusOn<O> {
    let ignore = sentinel::<O>(const { STANDARD.sentinel(SentinelKind::Status) });
    if is(O::SENTINELS.status_ignore, given) { ignore as _ } else { given.cast() }
}

/// Programs also pass `MPI_STATUS_IGNORE` here, which has no room for an array.
#[inline(always)]
pub fn statuses<O: FortranSide>(given: *mut c_void) -> *mut StatusOn<O> {
    let is_ignored = is(O::SENTINELS.statuses_ignore, given);
    status::<O>(if is_ignored { O::SENTINELS.status_ignore[0].cast_mut().cast() } else { given })
}

pub fn error_codes<O: FortranSide>(given: *mut c_void) -> *mut Raw<O, Code> {
    if is(O::SENTINELS.errcodes_ignore, given) { null_mut() } else { given.cast() }
}

/// Exports the pointers by which C knows Fortran's `MPI_STATUS_IGNORE` and `MPI_STATUSES_IGNORE`.
#[macro_export]
macro_rules! status_pointers {
    ($sentinels:expr) => {
        $crate::status_pointers! {
            MPI_F_STATUS_IGNORE = $sentinels.status_ignore[0],
            MPI_F_STATUSES_IGNORE = $sentinels.statuses_ignore[0],
            MPI_F08_STATUS_IGNORE = *$sentinels.status_ignore.last().unwrap(),
            MPI_F08_STATUSES_IGNORE = *$sentinels.statuses_ignore.last().unwrap(),
        }
    };
    ($($name:ident = $place:expr,)*) => {$(
        #[unsafe(no_mangle)]
        static mut $name: *const u8 = $place;
    )*};
}
