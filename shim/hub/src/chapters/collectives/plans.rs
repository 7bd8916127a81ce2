//! Any collective as one round of messages, and a last step that is this rank's own.

use super::sides::Arguments;
use crate::marshal::lengths::{members, peers};
use crate::objects::copies::Stage;
use crate::objects::datatypes::extent_of;
use crate::objects::groups::{is_inter, rank_in};
use crate::objects::hidden::{self, Data};
use crate::objects::requests::Parts;
use crate::objects::topologies::neighbours;
use crate::prelude::*;

#[derive(Default)]
struct Messages(Vec<(Rank, Data)>);

impl Messages {
    fn add(
        &mut self,
        peers: impl IntoIterator<Item = usize>,
        block: impl Fn(usize) -> Result<Data>,
    ) -> Result {
        peers
            .into_iter()
            .try_for_each(|it| block(it).map(|data| self.0.push((Rank(it as c_int), data))))
    }
}

#[derive(Default)]
pub struct Plan {
    sends: Messages,
    receives: Messages,
    stages: Vec<Stage>,
    /// Folds all stages into the last.
    op: Option<Op>,
    copies: Vec<(Data, Data)>,
}

impl Plan {
    pub unsafe fn new(function: Function, arguments: &Arguments) -> Result<Self> {
        use Function::*;
        let &Arguments { sides: [sent, received], root, comm, .. } = arguments;
        let (rank, is_inter) = (rank_in(comm)? as usize, is_inter(comm)?);
        let is_root = if is_inter { root == MPI_ROOT } else { root.0 as usize == rank };
        let is_in_place = sent.buffer == MPI_IN_PLACE || received.buffer == MPI_IN_PLACE;
        let all = 0..peers(comm)?;
        let others = all.clone().filter(|&peer| is_inter || peer != rank);
        let partners = if is_in_place { Vec::from_iter(others.clone()) } else { all.collect() };
        let mut plan = Self::default();
        match function {
            _ if arguments.op.is_some() => plan.reduce(function, arguments, is_root)?,
            BcastInit if is_root => plan.sends.add(others, |_| sent.block(0))?,
            ScatterInit | ScattervInit if is_root => {
                plan.sends.add(partners, |peer| sent.block(peer))?
            }
            GatherInit | GathervInit if is_root => {
                plan.receives.add(partners, |it| received.block(it))?
            }
            BcastInit | ScatterInit | ScattervInit | GatherInit | GathervInit => {}
            AllgatherInit | AllgathervInit => {
                let own = if is_in_place { received.block(rank)? } else { sent.block(0)? };
                plan.sends.add(partners.clone(), |_| Ok(own))?;
                plan.receives.add(partners, |peer| received.block(peer))?;
            }
            AlltoallInit | AlltoallvInit | AlltoallwInit if is_in_place => {
                plan.sends.add(partners.clone(), |peer| received.block(peer))?;
                for peer in partners {
                    let place = received.block(peer)?;
                    let stage = plan.receive_apart(peer, place)?;
                    plan.copies.push((stage, place));
                }
            }
            AlltoallInit | AlltoallvInit | AlltoallwInit | BarrierInit => {
                plan.sends.add(partners.clone(), |peer| sent.block(peer))?;
                plan.receives.add(partners, |peer| received.block(peer))?;
            }
            NeighborAllgatherInit | NeighborAllgathervInit => plan.meet_neighbours(arguments, 0)?,
            _ => plan.meet_neighbours(arguments, 1)?,
        }
        let leaf = (root.0 >= 0 && !is_in_place).then_some(root.0 as usize);
        match function {
            BcastInit if !is_root => plan.receives.add(leaf, |_| received.block(0))?,
            ScatterInit | ScattervInit => plan.receives.add(leaf, |_| received.block(0))?,
            GatherInit | GathervInit => plan.sends.add(leaf, |_| sent.block(0))?,
            _ => {}
        }
        Ok(plan)
    }

    fn receive_apart(&mut self, peer: usize, like: Data) -> Result<Data> {
        let stage = Stage::new(like.count, like.datatype)?;
        let data = stage.data;
        self.stages.push(stage);
        self.receives.add([peer], |_| Ok(data)).map(|()| data)
    }

    /// `step` is 0 where all neighbours get the same block.
    unsafe fn meet_neighbours(&mut self, arguments: &Arguments, step: usize) -> Result {
        let ([sent, received], [sources, destinations]) =
            (arguments.sides, neighbours(arguments.comm)?);
        // Where both neighbours in a dimension are one process, what it sends down comes from above.
        let swap = usize::from(output(|it| MPI.topo_test(arguments.comm, it))? == MPI_CART);
        for position in (0..sources.len()).map(|position| position ^ swap) {
            self.receives.0.push((sources[position], received.block(position)?));
        }
        for (position, destination) in destinations.into_iter().enumerate() {
            self.sends.0.push((destination, sent.block(position * step)?));
        }
        Ok(())
    }

    /// Whoever needs a result gets every operand whole.
    unsafe fn reduce(
        &mut self,
        function: Function,
        arguments: &Arguments,
        is_root: bool,
    ) -> Result {
        let &Arguments { sides: [sent, received], root, comm, op } = arguments;
        let (rank, size) = (rank_in(comm)? as usize, peers(comm)?);
        let (targets, sources) = match function {
            Function::ScanInit => (rank..size, 0..rank + 1),
            Function::ExscanInit => (rank + 1..size, 0..rank),
            Function::ReduceInit => {
                let target = if root.0 < 0 { 0..0 } else { root.0 as usize..root.0 as usize + 1 };
                (target, 0..if is_root { size } else { 0 })
            }
            _ => (0..size, 0..size),
        };
        let scatters =
            [Function::ReduceScatterInit, Function::ReduceScatterBlockInit].contains(&function);
        let (blocks, own) = if scatters { (members(comm)?, rank) } else { (1, 0) };
        let before = |end| -> Count {
            (0..end).filter_map(|it| received.counts.of(it)).map(Number::wide).sum()
        };
        let datatype = received.datatypes.of(0).unwrap_or(MPI_BYTE);
        let input = if sent.buffer == MPI_IN_PLACE { received.buffer } else { sent.buffer };
        let operand = Data { start: input.0 as _, count: before(blocks), datatype };
        self.sends.add(targets, |_| Ok(operand))?;
        let stages = sources.map(|peer| self.receive_apart(peer, operand));
        if let Some(result) = stages.collect::<Result<Vec<_>>>()?.pop() {
            let count = before(own + 1) - before(own);
            let start =
                result.start.wrapping_byte_offset((before(own) * extent_of(datatype)?) as Aint);
            let place = Data { start: received.buffer.0 as _, count, datatype };
            self.copies.push((Data { start, count, datatype }, place));
        }
        self.op = op;
        Ok(())
    }

    pub fn messages(&self) -> usize {
        self.receives.0.len() + self.sends.0.len()
    }

    pub unsafe fn post(&self, parts: &Parts, tag: Tag, comm: Comm) -> Result {
        let receives = self.receives.0.iter().map(|&(peer, it)| it.receive(peer, tag, comm));
        let sends = self.sends.0.iter().map(|&(peer, it)| it.send(peer, tag, comm));
        parts
            .iter()
            .zip(receives.chain(sends))
            .try_for_each(|(part, new)| new.map(|it| part.set(it)))
    }

    pub unsafe fn finish(&self) -> Result {
        if let Some((op, (last, earlier))) = self.op.zip(self.stages.split_last()) {
            let (Data { count, datatype, .. }, buffer) =
                (last.data, |it: &Stage| CollectiveBuffer(it.data.start.addr()));
            earlier.iter().rev().try_for_each(|it| {
                MPI.reduce_local_c(buffer(it), buffer(last), count, datatype, op)
            })?;
        }
        self.copies.iter().try_for_each(|&(from, to)| hidden::copy(from, to))
    }
}
