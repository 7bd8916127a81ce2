/* interleave TRANSLATED.so NATIVE.so plain|binding ROUNDS PATTERN ITERATIONS...
 *
 * Both builds of the patterns work on the one backend in this process, in turns. Rank 0 prints a line
 * for each round: the pattern, and the nanoseconds per iteration, translated and then native. */
#define _GNU_SOURCE
#include "patterns.h"
#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#define FROM(library, name) ((__typeof__(name) *)dlsym(library, #name))

static double timed(pattern *run, long iterations) {
    struct timespec start, end;
    clock_gettime(CLOCK_MONOTONIC, &start);
    if (!run(iterations)) abort();
    clock_gettime(CLOCK_MONOTONIC, &end);
    return ((end.tv_sec - start.tv_sec) * 1e9 + end.tv_nsec - start.tv_nsec) / iterations;
}

int main(int argc, char **argv) {
    void *builds[2];
    /* A front that saw the second build arrive would refuse it as another ABI. */
    void *(*volatile open_unseen)(const char *, int) = dlsym(RTLD_DEFAULT, "dlopen");
    int rank = 0;
    for (int i = 0; i < 2; i++) {
        /* The front may have made itself global by the time that the native build is opened. */
        builds[i] = open_unseen(argv[1 + i], RTLD_NOW | (i ? RTLD_DEEPBIND : 0));
        if (!builds[i]) return fprintf(stderr, "%s\n", dlerror()), 1;
        rank = FROM(builds[i], begin_patterns)(!strcmp(argv[3], "binding"));
        /* A front looks at the process again when it loads something itself, as for a first callback. */
        for (int next = 5; next < argc && i == 0; next += 2) timed(FROM(builds[0], find_pattern)(argv[next]), atol(argv[next + 1]));
    }
    for (int next = 5; next < argc; next += 2) {
        for (int round = -1; round < atoi(argv[4]); round++) {
            double times[2] = {0, 0};
            /* Every other run is slower where it reverses a free list, so the order is A, B, B, A. */
            for (int turn = 0; turn < 4; turn++) {
                int i = (round & 1) ^ (turn == 1 || turn == 2);
                times[i] += timed(FROM(builds[i], find_pattern)(argv[next]), atol(argv[next + 1])) / 2;
            }
            if (rank == 0 && round >= 0) printf("%s %.2f %.2f\n", argv[next], times[0], times[1]);
        }
    }
    for (int i = 1; i >= 0; i--) FROM(builds[i], end_patterns)();
    return 0;
}
