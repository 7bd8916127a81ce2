//! The arguments of any collective, in one form.

use crate::marshal::lengths::{at_root, peers};
use crate::objects::datatypes::extent_of;
use crate::objects::groups::is_inter;
use crate::objects::hidden::Data;
use crate::objects::infos;
use crate::prelude::*;

/// An argument that is one value for all peers, or an array.
#[derive(Clone, Copy, Default)]
pub enum PerPeer<T> {
    #[default]
    Absent,
    Same(T),
    Each(*const T),
}

impl<T: Copy> PerPeer<T> {
    pub unsafe fn of(self, peer: usize) -> Option<T> {
        match self {
            Self::Absent => None,
            Self::Same(value) => Some(value),
            Self::Each(values) => values.as_ref().map(|_| *values.add(peer)),
        }
    }
}

/// A buffer with the arguments that describe it.
#[derive(Clone, Copy, Default)]
pub struct Side {
    pub buffer: CollectiveBuffer,
    /// How many counts are significant on this rank.
    pub blocks: usize,
    pub counts: PerPeer<c_int>,
    pub places: PerPeer<c_int>,
    pub wide_places: PerPeer<Aint>,
    pub datatypes: PerPeer<Datatype>,
}

impl Side {
    /// Blocks without a displacement follow each other.
    pub unsafe fn block(&self, peer: usize) -> Result<Data> {
        let (count, datatype) = (self.counts.of(peer).unwrap_or(0).wide(), self.datatypes.of(peer));
        let datatype = datatype.filter(|_| count > 0).unwrap_or(MPI_BYTE);
        let given =
            self.places.of(peer).map(Number::wide).or(self.wide_places.of(peer).map(Number::wide));
        let unit = if let PerPeer::Each(_) = self.datatypes { 1 } else { extent_of(datatype)? };
        let offset = given.unwrap_or(peer as Count * count) * unit;
        Ok(Data { start: self.buffer.0.wrapping_add(offset as usize) as _, count, datatype })
    }
}

#[derive(Default)]
pub struct Arguments {
    /// A collective with a single buffer has it in both.
    pub sides: [Side; 2],
    pub op: Option<Op>,
    pub root: Rank,
    pub comm: Comm,
}

impl Arguments {
    /// A persistent call must refuse what is wrong when it is made. The backend judges calls that move no data.
    pub unsafe fn check(&self, function: Function, hints: Info) -> Result {
        let &Self { sides: [mut sent, mut received], op, root, comm } = self;
        infos::hint(hints, c"")?;
        let is_special = [MPI_ROOT, MPI_PROC_NULL].contains(&root) && is_inter(comm)?;
        let is_root_known = is_special || (0..peers(comm)? as c_int).contains(&root.0);
        require(is_root_known, MPI_ERR_ROOT, "there is no such root")?;
        if let Some(op) = op {
            require(op != MPI_OP_NULL, MPI_ERR_OP, "the operation is null")?;
            // A reduction has one count and datatype for both buffers.
            if root.0 >= 0 && sent.buffer != MPI_IN_PLACE {
                sent = Side { buffer: sent.buffer, ..received };
            }
            if received.blocks > 0 {
                let places = [0_u8; 2];
                let [from, to] = [0, 1].map(|it| CollectiveBuffer((&raw const places[it]).addr()));
                MPI.reduce_local(from, to, 0, received.datatypes.of(0).unwrap_or_default(), op)?;
            }
            let may_lack_result = match function {
                Function::ReduceInit => !at_root(root, comm)?,
                Function::ExscanInit | Function::ReduceScatterInit => received.buffer.0 == 0,
                _ => false,
            };
            received.blocks *= usize::from(!may_lack_result);
        }
        for Side { buffer, blocks, counts, datatypes, .. } in [sent, received] {
            let is_missing =
                |it: PerPeer<c_int>| matches!(it, PerPeer::Each(values) if values.is_null());
            require(
                blocks == 0 || !is_missing(counts),
                MPI_ERR_ARG,
                "the counts are a null pointer",
            )?;
            require(
                blocks == 0 || buffer != MPI_IN_PLACE,
                MPI_ERR_BUFFER,
                "MPI_IN_PLACE is wrong here",
            )?;
            for (count, datatype) in
                (0..blocks).filter_map(|it| counts.of(it).zip(datatypes.of(it)))
            {
                if count != 0 || !matches!(datatypes, PerPeer::Each(_)) {
                    MPI.send(buffer.0 as _, count, datatype, MPI_PROC_NULL, Tag(0), comm)?;
                }
            }
        }
        Ok(())
    }
}
