//! Turns each of Fortran's sentinels into the front's C value.

use super::codec::FortranCodec;
use super::places::Places;
use crate::dispatch::{Encoded, StatusOn, sentinel};
use crate::prelude::*;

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
pub fn buffer<O: FortranCodec>(given: *mut c_void) -> *mut c_void {
    if is_first(O::SENTINELS.bottom, given) { null_mut() } else { given }
}

#[inline(always)]
pub fn collective_buffer<O: FortranCodec>(given: *mut c_void) -> Encoded<O, CollectiveBuffer> {
    if is_first(O::SENTINELS.in_place, given) {
        Encoded::encode(MPI_IN_PLACE)
    } else {
        Encoded::new(buffer::<O>(given).addr())
    }
}

pub fn attached_buffer<O: FortranCodec>(given: *mut c_void) -> Encoded<O, AttachedBuffer> {
    if is(O::SENTINELS.buffer_automatic, given) {
        Encoded::encode(MPI_BUFFER_AUTOMATIC)
    } else {
        Encoded::new(given.addr())
    }
}

pub fn detached<O: FortranCodec>(buffer: Encoded<O, AttachedBuffer>) -> usize {
    let automatic =
        O::SENTINELS.buffer_automatic.last().filter(|_| buffer.decode() == MPI_BUFFER_AUTOMATIC);
    automatic.map_or(buffer.0, |place| place.addr())
}

pub fn weights<O: FortranCodec>(given: *mut c_void) -> Encoded<O, Weights> {
    match given {
        _ if is(O::SENTINELS.unweighted, given) => Encoded::encode(MPI_UNWEIGHTED),
        _ if is(O::SENTINELS.weights_empty, given) => Encoded::encode(MPI_WEIGHTS_EMPTY),
        _ => Encoded::new(given.addr()),
    }
}

#[inline(always)]
pub fn status<O: FortranCodec>(given: *mut c_void) -> *mut StatusOn<O> {
    let ignore = sentinel::<O>(const { STANDARD.sentinel(SentinelKind::Status) });
    if is(O::SENTINELS.status_ignore, given) { ignore as _ } else { given.cast() }
}

/// Programs also pass `MPI_STATUS_IGNORE` here, which has no room for an array.
#[inline(always)]
pub fn statuses<O: FortranCodec>(given: *mut c_void) -> *mut StatusOn<O> {
    let is_ignored = is(O::SENTINELS.statuses_ignore, given);
    status::<O>(if is_ignored { O::SENTINELS.status_ignore[0].cast_mut().cast() } else { given })
}

pub fn error_codes<O: FortranCodec>(given: *mut c_void) -> *mut Encoded<O, Code> {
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
