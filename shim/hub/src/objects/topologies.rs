//! A rank's neighbours in the topology of a communicator.

use super::groups::rank_in;
use crate::prelude::*;

/// The numbers of sources and of destinations in a topology.
pub fn degrees(comm: Comm) -> Result<[usize; 2]> {
    let degrees = match output(|topology| MPI.topo_test(comm, topology))? {
        MPI_CART => [2 * output(|dimensions| MPI.cartdim_get(comm, dimensions))?; 2],
        MPI_GRAPH => {
            let rank = Rank(rank_in(comm)?);
            [output(|count| MPI.graph_neighbors_count(comm, rank, count))?; 2]
        }
        MPI_DIST_GRAPH => {
            let (mut sources, mut destinations) = (0, 0);
            MPI.dist_graph_neighbors_count(comm, &mut sources, &mut destinations, &mut 0)?;
            [sources, destinations]
        }
        _ => return Err(Error::new(MPI_ERR_TOPOLOGY, "the communicator has no topology")),
    };
    Ok(degrees.map(|it| it as usize))
}

/// The sources and the destinations, in the order of a neighbourhood collective's blocks.
pub fn neighbours(comm: Comm) -> Result<[Vec<Rank>; 2]> {
    let [mut from, mut to] = degrees(comm)?.map(|degree| vec![MPI_PROC_NULL; degree]);
    let [ins, outs] = [from.len(), to.len()].map(|it| it as c_int);
    // SAFETY: the arrays have these lengths.
    unsafe {
        match output(|topology| MPI.topo_test(comm, topology))? {
            MPI_CART => {
                (0..).zip(from.as_chunks_mut().0).try_for_each(|(dimension, [down, up])| {
                    MPI.cart_shift(comm, dimension, 1, down, up)
                })?
            }
            MPI_GRAPH => {
                MPI.graph_neighbors(comm, Rank(rank_in(comm)?), ins, from.as_mut_ptr().cast())?
            }
            _ => {
                let mut room = vec![0; from.len().max(to.len()) + 1];
                let weights = Weights(room.as_mut_ptr().addr());
                MPI.dist_graph_neighbors(
                    comm,
                    ins,
                    from.as_mut_ptr(),
                    weights,
                    outs,
                    to.as_mut_ptr(),
                    weights,
                )?;
                return Ok([from, to]);
            }
        }
    }
    Ok([from.clone(), from])
}
