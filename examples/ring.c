/* Passes a number round the ranks, and says which MPI carried it. */
#include <mpi.h>
#include <stdio.h>
#include <string.h>

int main(int argc, char **argv) {
    char version[MPI_MAX_LIBRARY_VERSION_STRING];
    int rank, size, token, sum, length;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    token = rank + 1;
    MPI_Sendrecv_replace(&token, 1, MPI_INT, (rank + 1) % size, 0, MPI_ANY_SOURCE, 0,
                         MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    MPI_Reduce(&token, &sum, 1, MPI_INT, MPI_SUM, 0, MPI_COMM_WORLD);
    MPI_Get_library_version(version, &length);
    /* A vendor front names the true backend after " over ". */
    const char *backend = strstr(version, " over ") ? strstr(version, " over ") + 6 : version;
    if (rank == 0) printf("%d ranks, sum %d, on %.*s\n", size, sum, (int)strcspn(backend, "(,\n"), backend);
    MPI_Finalize();
    return rank == 0 && sum != size * (size + 1) / 2;
}
