/* Rank 0 prints whether the library claims CUDA support, and the microseconds that a message takes in the
 * fastest of several rounds: 8 bytes to itself, and 8 bytes and a megabyte to rank 1. Between ranks that
 * share a card, most of the time goes to switching the card from one to the other. */
#include "../tests/programs/check.h"
#include "../tests/programs/suite/memory.h"

int MPIX_Query_cuda_support(void);

static double per_message(int rank, int peer, int length) {
    enum { ROUNDS = 10, MESSAGES = 80 };
    int *buffer = new_buffer(2 * length, rank);
    double fastest = 1e9;
    for (int round = 0; round < ROUNDS; round++) {
        double start = MPI_Wtime();
        for (int i = 0; i < MESSAGES; i++) {
            if (peer == rank)
                MPI_Sendrecv(buffer, length, MPI_INT, rank, 0, buffer + length, length, MPI_INT, rank, 0,
                             WORLD, MPI_STATUS_IGNORE);
            else if (i % 2 == rank) MPI_Send(buffer, length, MPI_INT, peer, 0, WORLD);
            else MPI_Recv(buffer, length, MPI_INT, peer, 0, WORLD, MPI_STATUS_IGNORE);
        }
        double taken = (MPI_Wtime() - start) * 1e6 / MESSAGES;
        if (taken < fastest) fastest = taken;
    }
    check_buffer(buffer + (peer == rank ? length : 0), length, 1, 0, 1);
    free_buffer(buffer);
    return fastest;
}

int main(int argc, char **argv) {
    int rank;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(WORLD, &rank);
    double alone = rank == 0 ? per_message(0, 0, 2) : 0;
    double small = per_message(rank, 1 - rank, 2), large = per_message(rank, 1 - rank, 1 << 18);
    if (rank == 0) printf("latency %d %.2f %.2f %.2f\n", MPIX_Query_cuda_support(), alone, small, large);
    report(WORLD);
    return MPI_Finalize();
}
