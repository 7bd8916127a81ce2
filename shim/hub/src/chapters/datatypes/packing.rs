//! Packing with large counts.

use crate::objects::datatypes::size_of_type;
use crate::objects::hidden::{self, Data};
use crate::prelude::*;

fn payload(count: Count, datatype: Datatype) -> Result<Count> {
    if count < 0 {
        return Err(Error::new(MPI_ERR_COUNT, "the count is negative"));
    }
    let overflow = || Error::new(MPI_ERR_VALUE_TOO_LARGE, "the size exceeds 2^63 - 1 bytes");
    size_of_type(datatype)?.checked_mul(count).ok_or_else(overflow)
}

/// The count as an `int`, if the backend's own functions can take this much data.
fn small_count(count: Count, datatype: Datatype) -> Result<Option<c_int>> {
    Ok(c_int::fitted(payload(count, datatype)?).and(c_int::fitted(count)))
}

pub fn pack_size_c(count: Count, datatype: Datatype, comm: Comm, size: &mut Count) -> Result {
    *size = match small_count(count, datatype)? {
        Some(count) => output(|size| MPI.pack_size(count, datatype, comm, size))?.into(),
        None => payload(count, datatype)?,
    };
    Ok(())
}

/// The part of a packed buffer that `bytes` take from `position` on, and the room there as an `int`.
fn window(
    packed: *const c_void,
    size: Count,
    position: Count,
    bytes: Count,
) -> Result<(Data, c_int)> {
    if position < 0 || size < 0 {
        return Err(Error::new(MPI_ERR_ARG, "the position or the size is negative"));
    }
    if bytes > size - position {
        let cause = format!("{bytes} bytes do not fit between {position} and {size}");
        return Err(Error::new(MPI_ERR_TRUNCATE, cause));
    }
    let start = packed.wrapping_byte_add(position as usize).cast_mut();
    Ok((
        Data { start, count: bytes, datatype: MPI_PACKED },
        c_int::fitted(size - position).unwrap_or(c_int::MAX),
    ))
}

pub unsafe fn pack(
    data: *const c_void,
    count: Count,
    datatype: Datatype,
    packed: *mut c_void,
    size: Count,
    position: &mut Count,
    comm: Comm,
) -> Result {
    let (part, room) = window(packed, size, *position, payload(count, datatype)?)?;
    *position += match small_count(count, datatype)? {
        Some(count) => {
            output(|end| MPI.pack(data, count, datatype, part.start, room, end, comm))?.into()
        }
        None => hidden::copy(Data { start: data.cast_mut(), count, datatype }, part)
            .map(|()| part.count)?,
    };
    Ok(())
}

pub unsafe fn unpack(
    packed: *const c_void,
    size: Count,
    position: &mut Count,
    data: *mut c_void,
    count: Count,
    datatype: Datatype,
    comm: Comm,
) -> Result {
    let (part, room) = window(packed, size, *position, payload(count, datatype)?)?;
    *position += match small_count(count, datatype)? {
        Some(count) => {
            output(|end| MPI.unpack(part.start, room, end, data, count, datatype, comm))?.into()
        }
        None => hidden::copy(part, Data { start: data, count, datatype }).map(|()| part.count)?,
    };
    Ok(())
}
