/* starts COMMAND... -- COMMAND...
 *
 * Runs the two in turns, and prints the median of how many milliseconds longer the second takes. */
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <time.h>

extern char **environ;

static double timed(char **command) {
    struct timespec start, end;
    pid_t child;
    int status;
    clock_gettime(CLOCK_MONOTONIC, &start);
    if (posix_spawnp(&child, *command, NULL, NULL, command, environ) || waitpid(child, &status, 0) < 0 || status) abort();
    clock_gettime(CLOCK_MONOTONIC, &end);
    return (end.tv_sec - start.tv_sec) * 1e3 + (end.tv_nsec - start.tv_nsec) / 1e6;
}

static int ascending(const void *one, const void *other) {
    return (*(double *)one > *(double *)other) - (*(double *)one < *(double *)other);
}

int main(int argc, char **argv) {
    enum { ROUNDS = 501 };
    double more[ROUNDS];
    char **second = argv;
    while (strcmp(*second, "--")) second++;
    *second++ = NULL;
    for (int round = 0; round < ROUNDS; round++) {
        double first = timed(argv + 1);
        more[round] = timed(second) - first;
    }
    qsort(more, ROUNDS, sizeof *more, ascending);
    return printf("%.2f\n", more[ROUNDS / 2]) < 0;
}
