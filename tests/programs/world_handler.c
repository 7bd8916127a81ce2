/* Before MPI 4, errors without an object went to MPI_COMM_WORLD's handler, and much of MPICH's suite
 * still expects that. Preloaded, this gives MPI_COMM_SELF the same handler. */
#include <mpi.h>

int MPI_Comm_set_errhandler(MPI_Comm comm, MPI_Errhandler handler) {
    if (comm == MPI_COMM_WORLD) PMPI_Comm_set_errhandler(MPI_COMM_SELF, handler);
    return PMPI_Comm_set_errhandler(comm, handler);
}
