//! The program's data in memory of our own. The backend does the copying, as the data may be on a GPU.

use super::datatypes::{Temporary, extent_of};
use super::hidden::Data;
use crate::prelude::*;
use std::mem::MaybeUninit;

pub struct Memory(Vec<MaybeUninit<u8>>);

impl Memory {
    pub fn new(bytes: Count) -> Result<Self> {
        let mut memory = Vec::new();
        let exhausted = |_| Error::new(MPI_ERR_NO_MEM, format!("no memory for {bytes} bytes"));
        memory.try_reserve_exact(bytes as usize).map_err(exhausted).map(|()| Self(memory))
    }

    pub fn start(&self) -> *mut c_void {
        self.0.as_ptr().cast_mut().cast()
    }
}

/// Room for typed data, laid out as the type says.
pub struct Stage {
    pub data: Data,
    _memory: Memory,
}

impl Stage {
    pub fn new(count: Count, datatype: Datatype) -> Result<Self> {
        let (mut lower, mut length) = (0, 0);
        MPI.type_get_true_extent_x(datatype, &mut lower, &mut length)?;
        let reach = (count - 1).max(0).saturating_mul(extent_of(datatype)?);
        let memory = Memory::new(length.saturating_add(reach.saturating_abs()))?;
        let start = memory.start().wrapping_byte_offset(-(lower + reach.min(0)) as isize);
        Ok(Self { data: Data { start, count, datatype }, _memory: memory })
    }
}

pub struct Packed {
    memory: Memory,
    pub length: Count,
}

impl Packed {
    pub unsafe fn new(data: Data, comm: Comm) -> Result<Self> {
        let Data { mut start, mut count, mut datatype } = data;
        let size = output(|size| MPI.pack_size_c(count, datatype, comm, size))?;
        let (memory, mut length) = (Memory::new(size)?, 0);
        let moved;
        // MPICH 4.0 refuses to pack from MPI_BOTTOM.
        if start.is_null() && size > 0 && !datatype.is_predefined() {
            let all = Temporary::run(count, datatype)?;
            moved = Temporary::joined(&[(-(memory.start() as Count), all.0)])?.committed()?;
            (start, count, datatype) = (memory.start(), 1, moved.0);
        }
        if size > 0 {
            MPI.pack_c(start, count, datatype, memory.start(), size, &mut length, comm)?;
        }
        Ok(Self { memory, length })
    }

    /// `self` must live until the request has ended.
    pub unsafe fn send(&self, destination: Rank, tag: Tag, comm: Comm) -> Result<Request> {
        Data { start: self.memory.start(), count: self.length, datatype: MPI_PACKED }.send(
            destination,
            tag,
            comm,
        )
    }
}
