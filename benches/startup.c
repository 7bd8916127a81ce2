/* Rank 0 prints the milliseconds from exec to the end of MPI_Init, its resident kilobytes, and
 * those of them that no file backs. */
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

static double now(void) {
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return time.tv_sec * 1e3 + time.tv_nsec / 1e6;
}

int main(int argc, char **argv) {
    char line[256];
    long resident = 0, anonymous = 0;
    int rank;
    if (argc == 1) {
        snprintf(line, sizeof line, "%f", now());
        return execl(argv[0], argv[0], line, (char *)NULL);
    }
    MPI_Init(NULL, NULL);
    double elapsed = now() - atof(argv[1]);
    FILE *memory = fopen("/proc/self/smaps_rollup", "r");
    while (fgets(line, sizeof line, memory)) {
        sscanf(line, "Rss: %ld", &resident);
        sscanf(line, "Anonymous: %ld", &anonymous);
    }
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    if (rank == 0) printf("%f %ld %ld\n", elapsed, resident, anonymous);
    return MPI_Finalize();
}
