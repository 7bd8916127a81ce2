/* Each persistent collective against its blocking form, beside 3,000 others. Then displacements past 2^31. */
#include "check.h"
#include <sys/mman.h>

enum { ROOM = 64, IDLE = 3000 };
static int out[ROOM], in[ROOM], rank, size;

/* It does not commute. */
static void compose(void *left, void *right, int *length, MPI_Datatype *type) {
    for (int i = 0; i < *length; i++) {
        unsigned a = ((int *)left)[i], *b = (unsigned *)right + i;
        *b = (a >> 16) * (*b >> 16) << 16 | (((a & 0xffff) * (*b >> 16) + *b) & 0xffff);
    }
}

static void reset(void) {
    int own;
    MPI_Comm_rank(WORLD, &own);
    for (int i = 0; i < ROOM; i++) out[i] = (2 * own + 3) << 16 | (i + own), in[i] = (2 * i + 1) << 16 | own;
}

#define BOTH(name, ...)                                                       \
    do {                                                                      \
        int wanted[ROOM];                                                     \
        MPI_Request request;                                                  \
        reset(), MPI_##name(__VA_ARGS__), memcpy(wanted, in, sizeof in);      \
        MPI_##name##_init(__VA_ARGS__, MPI_INFO_NULL, &request);              \
        for (int round = 0; round < 2; round++) {                             \
            reset(), MPI_Start(&request), MPI_Wait(&request, MPI_STATUS_IGNORE); \
            CHECK(!memcmp(wanted, in, sizeof in));                            \
        }                                                                     \
        MPI_Request_free(&request);                                           \
    } while (0)

static const int twos[] = {2, 2, 2, 2}, places[] = {9, 0, 5, 20}, bytes[] = {36, 0, 20, 80};
static const MPI_Aint wide_bytes[] = {36, 0, 20, 80};
static const MPI_Datatype types[] = {MPI_INT, MPI_INT, MPI_INT, MPI_INT};

static void on_any(MPI_Comm comm, const void *from, int root, int is_root, MPI_Op op) {
    const void *from_leaf = is_root ? from : out;
    void *to_leaf = is_root && from == MPI_IN_PLACE ? MPI_IN_PLACE : in;
    BOTH(Barrier, comm);
    BOTH(Bcast, in, 3, MPI_INT, root, comm);
    BOTH(Gather, from_leaf, 2, MPI_INT, in, 2, MPI_INT, root, comm);
    BOTH(Gatherv, from_leaf, 2, MPI_INT, in, twos, places, MPI_INT, root, comm);
    BOTH(Scatter, out, 2, MPI_INT, to_leaf, 2, MPI_INT, root, comm);
    BOTH(Scatterv, out, twos, places, MPI_INT, to_leaf, 2, MPI_INT, root, comm);
    BOTH(Allgather, from, 2, MPI_INT, in, 2, MPI_INT, comm);
    BOTH(Allgatherv, from, 2, MPI_INT, in, twos, places, MPI_INT, comm);
    BOTH(Alltoall, from, 2, MPI_INT, in, 2, MPI_INT, comm);
    BOTH(Alltoallv, from, twos, places, MPI_INT, in, twos, places, MPI_INT, comm);
    BOTH(Alltoallw, from, twos, bytes, types, in, twos, bytes, types, comm);
    BOTH(Reduce, from_leaf, in, 3, MPI_INT, op, root, comm);
    BOTH(Allreduce, from, in, 3, MPI_INT, op, comm);
}

static void within_one_group(MPI_Op op) {
    MPI_Comm ring;
    int periodic = 0;
    on_any(WORLD, out, 1, rank == 1, op), on_any(WORLD, MPI_IN_PLACE, 0, rank == 0, op);
    BOTH(Scan, out, in, 3, MPI_INT, op, WORLD);
    BOTH(Scan, MPI_IN_PLACE, in, 3, MPI_INT, op, WORLD);
    BOTH(Exscan, out, rank ? in : out + 9, 3, MPI_INT, op, WORLD);
    BOTH(Reduce_scatter, out, in, (int[]){1, 3, 2, 1}, MPI_INT, op, WORLD);
    BOTH(Reduce_scatter_block, out, in, 2, MPI_INT, op, WORLD);
    MPI_Cart_create(WORLD, 1, &size, &periodic, 0, &ring);
    BOTH(Neighbor_allgather, out, 2, MPI_INT, in, 2, MPI_INT, ring);
    BOTH(Neighbor_allgatherv, out, 2, MPI_INT, in, twos, places, MPI_INT, ring);
    BOTH(Neighbor_alltoall, out, 2, MPI_INT, in, 2, MPI_INT, ring);
    BOTH(Neighbor_alltoallv, out, twos, places, MPI_INT, in, twos, places, MPI_INT, ring);
    BOTH(Neighbor_alltoallw, out, twos, wide_bytes, types, in, twos, wide_bytes, types, ring);
    MPI_Comm_free(&ring);
}

/* Only the last rank's blocks lie far apart, and they have no common factor. */
static void far_apart(MPI_Aint distance) {
    MPI_Count counts[] = {3, 3, 3, 3};
    MPI_Aint step = rank == size - 1 ? distance : 3, at[] = {step + 1, 1, 2 * step + 1, 3 * step + 1};
    char *far = mmap(NULL, 4 * distance, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    char own[] = {rank, 1, 2}, back[3];
    MPI_Request request;
    MPI_Allgatherv_init_c(own, 3, MPI_CHAR, far, counts, at, MPI_CHAR, WORLD, MPI_INFO_NULL, &request);
    for (int form = 0; form < 6; form++) {
        own[2] = form;
        MPI_Request later = request;
        if (form == 0) MPI_Allgatherv_c(own, 3, MPI_CHAR, far, counts, at, MPI_CHAR, WORLD);
        if (form == 1) MPI_Iallgatherv_c(own, 3, MPI_CHAR, far, counts, at, MPI_CHAR, WORLD, &later);
        if (form == 2 || form == 3) MPI_Start(&later);
        if (form == 4) for (int root = 0; root < size; root++) MPI_Gatherv_c(own, 3, MPI_CHAR, far, counts, at, MPI_CHAR, root, WORLD);
        for (int i = 0; form == 5 && i < size; i++) memcpy(far + at[i], own, 3);
        if (form == 5) MPI_Alltoallv_c(MPI_IN_PLACE, NULL, NULL, MPI_CHAR, far, counts, at, MPI_CHAR, WORLD);
        MPI_Wait(&later, MPI_STATUS_IGNORE);
        for (int i = 0; i < size; i++) CHECK(far[at[i]] == i && far[at[i] + 2] == form && far[0] == 0);
        MPI_Scatterv_c(far, counts, at, MPI_CHAR, back, 3, MPI_CHAR, size - 1, WORLD);
        CHECK(!memcmp(back, own, 3));
    }
    MPI_Request_free(&request);
    munmap(far, 4 * distance);
}

int main(void) {
    static MPI_Request idle[IDLE];
    MPI_Comm side, inter;
    MPI_Op op;
    MPI_Init(NULL, NULL);
    MPI_Comm_rank(WORLD, &rank), MPI_Comm_size(WORLD, &size);
    MPI_Op_create(compose, 0, &op);
    far_apart((1L << 31) + 11), far_apart((1L << 33) + 7);
    for (int i = 0; i < IDLE; i++) MPI_Barrier_init(WORLD, MPI_INFO_NULL, idle + i);
    within_one_group(op);
    MPI_Comm_split(WORLD, rank == 0, 0, &side);
    MPI_Intercomm_create(side, 0, WORLD, rank == 0, 0, &inter);
    on_any(inter, out, rank == 0 ? 0 : rank == 1 ? MPI_ROOT : MPI_PROC_NULL, 0, MPI_SUM);
    for (int i = 0; i < 100; i++) MPI_Start(idle + (rank ? IDLE - 1 - i : IDLE - 100 + i));
    MPI_Waitall(IDLE, idle, MPI_STATUSES_IGNORE);
    for (int i = 0; i < IDLE; i++) MPI_Request_free(idle + i);
    report(WORLD);
    return MPI_Finalize();
}
