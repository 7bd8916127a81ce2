/* Exchanges large messages, and prints which file holds each symbol that the arguments name. With "rate", it
 * prints how many 8-byte messages go by in a second. */
#define _GNU_SOURCE
#include "check.h"
#include <dlfcn.h>

static void exchange(int peer, int count) {
    int *sent = malloc(count * sizeof *sent), *got = calloc(count, sizeof *got);
    for (int i = 0; i < count; i++) sent[i] = i + peer;
    MPI_Sendrecv(sent, count, MPI_INT, peer, 0, got, count, MPI_INT, peer, 0, WORLD, MPI_STATUS_IGNORE);
    for (int i = 0; i < count; i++) CHECK_EQUAL(got[i], i + 1 - peer);
    free(sent), free(got);
}

/* The best of many short rounds, which other processes disturb least. */
static double rate(int rank) {
    double best = 0, values[64] = {0};
    MPI_Request requests[LENGTH(values)];
    for (int round = 0; round < 300; round++) {
        double start = MPI_Wtime();
        for (int window = 0; window < 20; window++) {
            for (int i = 0; i < LENGTH(values); i++)
                if (rank == 0) MPI_Isend(values + i, 1, MPI_DOUBLE, 1, 0, WORLD, requests + i);
                else MPI_Irecv(values + i, 1, MPI_DOUBLE, 0, 0, WORLD, requests + i);
            MPI_Waitall(LENGTH(values), requests, MPI_STATUSES_IGNORE);
            MPI_Barrier(WORLD);
        }
        double found = 20 * LENGTH(values) / (MPI_Wtime() - start);
        if (found > best) best = found;
    }
    return best;
}

int main(int argc, char **argv) {
    int rank, neighbours;
    MPI_Comm node;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(WORLD, &rank);
    MPI_Comm_split_type(WORLD, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &node);
    MPI_Comm_size(node, &neighbours);
    CHECK_EQUAL(neighbours, 2);
    for (int count = 1; count <= 1 << 20; count *= 32) exchange(1 - rank, count);
    for (int i = 1; i < argc; i++) {
        Dl_info place;
        double found = strcmp(argv[i], "rate") ? 0 : rate(rank);
        if (rank != 0) continue;
        if (found) printf("%.0f\n", found);
        else CHECK(dladdr(dlsym(RTLD_DEFAULT, argv[i]), &place)), puts(place.dli_fname);
    }
    report(WORLD);
    return MPI_Finalize();
}
