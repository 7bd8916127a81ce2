//! Converts a status.

use super::{Codec, StatusOn, Value};
use anympi_abi::*;

/// A source and a tag as one word, to test and copy both at once.
const fn envelope(source: i32, tag: i32) -> u64 {
    source as u32 as u64 | (tag as u64) << 32
}

const fn envelope_of_null_process<S: Codec>() -> u64 {
    let abi = S::Abi::DESCRIPTION;
    envelope(
        abi.constants(Rank::KIND).encode(MPI_PROC_NULL.0),
        abi.constants(Tag::KIND).encode(MPI_ANY_TAG.0),
    )
}

/// Libraries leave the envelope alone where an operation does not define it.
pub const UNWRITTEN_ENVELOPE: u64 = envelope(i32::UNWRITTEN, -1);

/// Where a status comes from, which decides what it can hold.
#[derive(Clone, Copy, PartialEq)]
pub enum StatusOf {
    Receive,
    Probe,
    Request,
    /// One of several requests.
    Array,
    Other,
}

/// Copies all but `MPI_ERROR` and what was left unwritten.
#[inline(always)]
pub unsafe fn copy_status<From: Codec, To: Codec>(
    from: *const StatusOn<From>,
    to: *mut StatusOn<To>,
    of: StatusOf,
) {
    let (source, place) = (StatusFields::envelope(from), StatusFields::envelope(to));
    let given = source.cast::<u64>().read_unaligned();
    // A message from a true rank has a true tag.
    let tag_sign = if matches!(of, StatusOf::Receive | StatusOf::Probe) { 0 } else { i32::MIN };
    if given & envelope(i32::MIN, tag_sign) == 0 {
        place.cast::<u64>().write_unaligned(given);
    } else if given == UNWRITTEN_ENVELOPE
        && of == StatusOf::Array
        && !From::Abi::WRITES_WHOLE_STATUS
    {
        // Such are those of sends.
    } else if given == const { envelope_of_null_process::<From>() } {
        place.cast::<u64>().write_unaligned(const { envelope_of_null_process::<To>() });
    } else if of == StatusOf::Array {
        #[cold]
        #[inline(never)]
        unsafe fn apart<From: Codec, To: Codec>(
            from: *const StatusOn<From>,
            to: *mut StatusOn<To>,
        ) {
            convert_envelope::<From, To>(from, to);
        }
        apart::<From, To>(from, to);
    } else if given != UNWRITTEN_ENVELOPE || of == StatusOf::Receive {
        cold_path();
        convert_envelope::<From, To>(from, to);
    }
    To::set_payload(to, From::payload(from));
}

#[inline(always)]
unsafe fn convert_envelope<From: Codec, To: Codec>(
    from: *const StatusOn<From>,
    to: *mut StatusOn<To>,
) {
    // Reading again keeps registers free for the usual cases.
    let [rank, tag] = StatusFields::envelope(from).read_volatile();
    if envelope(rank, tag) != UNWRITTEN_ENVELOPE {
        *StatusFields::envelope(to) =
            [Rank::convert::<From, To>(rank), Tag::convert::<From, To>(tag)];
    }
    // Only the empty status defines this field.
    if rank == MPI_ANY_SOURCE.encode::<From>() && From::payload(from) == Payload::default() {
        *StatusFields::error(to) = 0;
    }
}
