// Adds a number from each rank, and says which MPI carried them.
#include <iostream>
#include <mpi.h>
#include <string>

int main(int argc, char **argv) {
    std::string version(MPI_MAX_LIBRARY_VERSION_STRING, ' ');
    int rank, size, length;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    int sum = rank + 1;
    MPI_Allreduce(MPI_IN_PLACE, &sum, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
    MPI_Get_library_version(&version[0], &length);
    version.resize(version.find_first_of(",\n"));
    if (rank == 0) std::cout << size << " ranks, sum " << sum << ", on " << version << '\n';
    return MPI_Finalize();
}
