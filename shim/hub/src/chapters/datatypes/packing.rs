//! Packing with large counts.

use crate::objects::datatypes::size_of_type;
use crate::objects::hidden;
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

/// A buffer, a count and a datatype.
type Data = (*mut c_void, Count, Datatype);

/// A message to ourselves converts between packed and typed data of any size.
unsafe fn send_to_self(from: Data, to: Data) -> Result {
    static CHANNEL: Lock<Comm> = Lock::new(MPI_COMM_NULL);
    let mut comm = CHANNEL.lock();
    if *comm == MPI_COMM_NULL {
        *comm = hidden::copy_of(MPI_COMM_SELF)?;
    }
    let (rank, tag) = (Rank(0), Tag(0));
    MPI.sendrecv_c(
        from.0,
        from.1,
        from.2,
        rank,
        tag,
        to.0,
        to.1,
        to.2,
        rank,
        tag,
        *comm,
        null_mut(),
    )
    .map_err(Error::unseen)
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
    Ok(((start, bytes, MPI_PACKED), c_int::fitted(size - position).unwrap_or(c_int::MAX)))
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
            output(|end| MPI.pack(data, count, datatype, part.0, room, end, comm))?.into()
        }
        None => send_to_self((data.cast_mut(), count, datatype), part).map(|()| part.1)?,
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
            output(|end| MPI.unpack(part.0, room, end, data, count, datatype, comm))?.into()
        }
        None => send_to_self(part, (data, count, datatype)).map(|()| part.1)?,
    };
    Ok(())
}

/// A message in memory of our own. The backend does the copying, as the data may be on a GPU.
pub struct Packed {
    memory: Vec<std::mem::MaybeUninit<u8>>,
    length: Count,
}

impl Packed {
    pub unsafe fn new(
        data: *const c_void,
        count: Count,
        datatype: Datatype,
        comm: Comm,
    ) -> Result<Self> {
        let size = output(|size| MPI.pack_size_c(count, datatype, comm, size))?;
        let (mut memory, mut length) = (Vec::new(), 0);
        let exhausted =
            |_| Error::new(MPI_ERR_NO_MEM, format!("no memory for a copy of {size} bytes"));
        memory.try_reserve_exact(size as usize).map_err(exhausted)?;
        if size > 0 {
            let room: *mut std::mem::MaybeUninit<u8> = memory.as_mut_ptr();
            MPI.pack_c(data, count, datatype, room.cast(), size, &mut length, comm)?;
        }
        Ok(Self { memory, length })
    }

    pub fn length(&self) -> Count {
        self.length
    }

    /// `self` must live until the request has ended.
    pub unsafe fn send(&self, destination: Rank, tag: Tag, comm: Comm) -> Result<Request> {
        let data = self.memory.as_ptr().cast();
        output(|new| MPI.isend_c(data, self.length, MPI_PACKED, destination, tag, comm, new))
    }
}
