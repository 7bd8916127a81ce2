// A C++ program that uses the C API. The vendors' headers give it imports of their C++ libraries.
#include <mpi.h>
#include "check.h"
#include <vector>

int main(int argc, char **argv) {
    std::vector<int> ranks(2);
    int rank;
#ifdef BINDINGS
    MPI::Init();
#else
    MPI_Init(&argc, &argv);
#endif
    MPI_Comm_rank(WORLD, &rank);
    MPI_Allgather(&rank, 1, MPI_INT, ranks.data(), 1, MPI_INT, WORLD);
    CHECK(ranks == std::vector<int>({0, 1}));
    report(WORLD);
    return MPI_Finalize();
}
