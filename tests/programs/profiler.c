/* A PMPI tool that counts calls which the hub also makes for its own purposes. */
#include "check.h"

static int calls;

int MPI_Comm_rank(MPI_Comm comm, int *rank) { return calls += 1, PMPI_Comm_rank(comm, rank); }
int MPI_Comm_size(MPI_Comm comm, int *size) { return calls += 10, PMPI_Comm_size(comm, size); }
int MPI_Barrier(MPI_Comm comm) { return calls += 100, PMPI_Barrier(comm); }
int MPI_Comm_dup(MPI_Comm comm, MPI_Comm *copy) { return calls += 1000, PMPI_Comm_dup(comm, copy); }

int MPI_Finalize(void) {
    int code = PMPI_Finalize();
    fprintf(stderr, "profile %04d\n", calls);
    return code;
}
