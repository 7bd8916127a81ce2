/* What all test programs share. They build against any vendor's mpi.h. */
#ifndef CHECK_H
#define CHECK_H

#include <mpi.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define CHECK(condition) check_that(!!(condition), #condition, __FILE__, __LINE__)
#define CHECK_EQUAL(found, wanted) check_equal(found, wanted, #found, __FILE__, __LINE__)
#define CHECK_CLASS(call, wanted) CHECK_EQUAL(class_of(call), wanted)
#define LENGTH(array) ((int)(sizeof(array) / sizeof *(array)))
#define WORLD MPI_COMM_WORLD
/* The standard ABI leaves these converters out. */
#if !defined MPI_ABI_VERSION || defined ANYMPI_MPI_H
#define HAS_C2F
#endif
#define HAS_MPI(major, minor) (MPI_VERSION * 10 + MPI_SUBVERSION >= major * 10 + minor)

static inline void check_that(int holds, const char *text, const char *file, int line) {
    if (holds) return;
    fprintf(stderr, "%s:%d: not so: %s\n", file, line, text);
    _exit(1);
}

static inline void check_equal(long long found, long long wanted, const char *text,
                               const char *file, int line) {
    if (found == wanted) return;
    fprintf(stderr, "%s:%d: %s is %lld, not %lld\n", file, line, text, found, wanted);
    _exit(1);
}

static inline int class_of(int code) {
    int found = -1;
    MPI_Error_class(code, &found);
    return found;
}

/* Every program ends its output with this line, by which the harness knows what really ran. */
static inline void report(MPI_Comm comm) {
    char version[MPI_MAX_LIBRARY_VERSION_STRING];
    int rank, size, length;
    MPI_Comm_rank(comm, &rank);
    MPI_Comm_size(comm, &size);
    MPI_Get_library_version(version, &length);
    for (char *next = version; *next; next++)
        if (*next == '\n' || *next == '\t') *next = ' ';
    MPI_Barrier(comm);
    if (rank == 0) printf("ran on %d ranks: %s\n", size, version);
    fflush(stdout);
}

#endif
