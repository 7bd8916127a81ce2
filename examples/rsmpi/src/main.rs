use mpi::collective::SystemOperation;
use mpi::traits::*;

fn main() {
    let universe = mpi::initialize().expect("MPI is initialised once");
    let (world, mut sum) = (universe.world(), 0);
    world.all_reduce_into(&(world.rank() + 1), &mut sum, SystemOperation::sum());
    if world.rank() == 0 {
        let version = mpi::environment::library_version().expect("the version is UTF-8");
        println!("{} ranks, sum {sum}, on {}", world.size(), version.lines().next().unwrap_or(""));
    }
}
