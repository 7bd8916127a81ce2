/* A profiler as sites preload them: built for the backend, and wrapping the C library too. It finds the next
 * function in each of the ways that such tools do, and uses MPI itself. */
#define _GNU_SOURCE
#include "check.h"
#include <dlfcn.h>

static int ranks, sizes, barriers, copies, writes, flushes;
static int (*next_barrier)(MPI_Comm);
static MPI_Comm world;

__attribute__((constructor)) static void start(void) {
    int is_started;
    PMPI_Initialized(&is_started);
    CHECK(!is_started);
    next_barrier = dlsym(RTLD_NEXT, "MPI_Barrier");
}

int MPI_Init(int *count, char ***arguments) { return world = WORLD, PMPI_Init(count, arguments); }
int MPI_Comm_rank(MPI_Comm comm, int *rank) { return ranks += comm == world, PMPI_Comm_rank(comm, rank); }
int MPI_Comm_size(MPI_Comm comm, int *size) { return sizes++, PMPI_Comm_size(comm, size); }
int MPI_Comm_dup(MPI_Comm comm, MPI_Comm *copy) { return copies++, PMPI_Comm_dup(comm, copy); }

int MPI_Barrier(MPI_Comm comm) {
    if (getenv("TELL_BARRIERS")) fputs("a barrier\n", stderr);
    return barriers++, next_barrier(comm);
}

int MPI_Bsend(const void *data, int count, MPI_Datatype type, int to, int tag, MPI_Comm comm) {
    return fprintf(stderr, "buffered %d\n", count), PMPI_Bsend(data, count, type, to, tag, comm);
}

int MPI_File_write_at_all(MPI_File file, MPI_Offset at, const void *data, int count, MPI_Datatype type,
                          MPI_Status *status) {
    __typeof__(MPI_File_write_at_all) *next = dlsym(RTLD_NEXT, "PMPI_File_write_at_all");
    return writes += type == MPI_INT, next(file, at, data, count, type, status);
}

int fflush(FILE *stream) {
    int (*next)(FILE *) = dlsym(RTLD_NEXT, "fflush");
    return flushes += stream == stdout, next(stream);
}

int MPI_Finalize(void) {
    PMPI_Allreduce(MPI_IN_PLACE, &ranks, 1, MPI_INT, MPI_SUM, WORLD);
    fprintf(stderr, "ranks %d sizes %d barriers %d copies %d writes %d libc %d\n", ranks, sizes, barriers, copies,
            writes, flushes > 0);
    return PMPI_Finalize();
}
