#include "suite.h"
#include <sys/mman.h>

CASE(in_place_is_recognised) {
    int sum = rank + 1, all[2] = {-1, -1};
    MPI_Allreduce(MPI_IN_PLACE, &sum, 1, MPI_INT, MPI_SUM, WORLD);
    CHECK_EQUAL(sum, 3);
    all[rank] = 10 + rank;
    MPI_Allgather(MPI_IN_PLACE, 0, MPI_DATATYPE_NULL, all, 1, MPI_INT, WORLD);
    CHECK(all[0] == 10 && all[1] == 11);
    if (rank == 0) MPI_Scatter(all, 1, MPI_INT, MPI_IN_PLACE, 0, MPI_DATATYPE_NULL, 0, WORLD);
    else MPI_Scatter(NULL, 0, MPI_DATATYPE_NULL, &sum, 1, MPI_INT, 0, WORLD);
    CHECK_EQUAL(sum, rank ? 11 : 3);
}

CASE(every_operation_gives_its_own_result) {
    const MPI_Op ops[] = {MPI_SUM, MPI_MIN, MPI_MAX,  MPI_PROD, MPI_BAND,
                          MPI_BOR, MPI_BXOR, MPI_LAND, MPI_LOR,  MPI_LXOR};
    const int wanted[][2] = {{18, 5}, {6, 0}, {12, 5}, {72, 0}, {4, 0},
                             {14, 5}, {10, 5}, {1, 0},  {1, 1},  {0, 1}};
    int out[2] = {6 + 6 * rank, 5 * rank}, in[2];
    for (int i = 0; i < LENGTH(ops); i++) {
        MPI_Allreduce(out, in, 2, MPI_INT, ops[i], WORLD);
        CHECK(in[0] == wanted[i][0] && in[1] == wanted[i][1]);
    }
    struct { double value; int index; } pair = {rank ? 1.5 : 2.5, rank}, least, most;
    MPI_Allreduce(&pair, &least, 1, MPI_DOUBLE_INT, MPI_MINLOC, WORLD);
    MPI_Allreduce(&pair, &most, 1, MPI_DOUBLE_INT, MPI_MAXLOC, WORLD);
    CHECK(least.index == 1 && most.index == 0);
}

CASE(arguments_that_only_the_root_gives_may_be_garbage) {
    int all[2], counts[2] = {1, 1}, places[2] = {1, 0}, own;
    MPI_Datatype nonsense;
    memset(&nonsense, 0x5a, sizeof nonsense);
    if (rank == 0) {
        MPI_Gatherv(&rank, 1, MPI_INT, all, counts, places, MPI_INT, 0, WORLD);
        MPI_Scatterv(all, counts, places, MPI_INT, &own, 1, MPI_INT, 0, WORLD);
        CHECK(all[0] == 1 && all[1] == 0);
    } else {
        MPI_Gatherv(&rank, 1, MPI_INT, garbage, garbage, garbage, nonsense, 0, WORLD);
        MPI_Scatterv(garbage, garbage, garbage, nonsense, &own, 1, MPI_INT, 0, WORLD);
    }
    CHECK_EQUAL(own, rank);
#if HAS_MPI(4, 0)
    MPI_Count wide_counts[2] = {1, 1};
    MPI_Aint wide_places[2] = {0, 1};
    if (rank == 0) MPI_Gatherv_c(&rank, 1, MPI_INT, all, wide_counts, wide_places, MPI_INT, 0, WORLD);
    else MPI_Gatherv_c(&rank, 1, MPI_INT, garbage, garbage, garbage, nonsense, 0, WORLD);
    CHECK(rank || (all[0] == 0 && all[1] == 1));
#endif
}

CASE(alltoallw_in_place_needs_no_send_arrays) {
    int data[2] = {10 * rank, 10 * rank + 1}, counts[2] = {1, 1}, places[2] = {0, sizeof(int)};
    MPI_Datatype types[2] = {MPI_INT, MPI_INT};
    MPI_Request request;
    MPI_Alltoallw(MPI_IN_PLACE, NULL, NULL, NULL, data, counts, places, types, WORLD);
    CHECK(data[0] == rank && data[1] == 10 + rank);
    MPI_Ialltoallw(MPI_IN_PLACE, NULL, NULL, NULL, data, counts, places, types, WORLD, &request);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    CHECK(data[0] == 10 * rank && data[1] == 10 * rank + 1);
}

__attribute__((noinline)) static void scribble_on_stack_and_heap(void) {
    volatile char stack[16384];
    for (int i = 0; i < LENGTH(stack); i++) stack[i] = 0x5a;
    for (int size = 8; size < 128; size += 8) {
        char *volatile block = malloc(size);
        free(memset(block, 0x5a, size));
    }
}

CASE(datatype_arrays_live_as_long_as_the_request) {
    int out[2] = {10 * rank, 10 * rank + 1}, in[2], counts[2] = {1, 1}, places[2] = {0, sizeof(int)};
    MPI_Datatype types[2] = {MPI_INT};
    MPI_Request request;
    MPI_Type_contiguous(1, MPI_INT, types + 1);
    MPI_Type_commit(types + 1);
    MPI_Ialltoallw(out, counts, places, types, in, counts, places, types, WORLD, &request);
    scribble_on_stack_and_heap();
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    CHECK(in[0] == rank && in[1] == 10 + rank);
#if HAS_MPI(4, 0)
    MPI_Alltoallw_init(out, counts, places, types, in, counts, places, types, WORLD, MPI_INFO_NULL, &request);
    for (int round = 0; round < 3; round++) {
        scribble_on_stack_and_heap();
        out[peer] = round;
        MPI_Start(&request);
        MPI_Wait(&request, MPI_STATUS_IGNORE);
        CHECK_EQUAL(in[peer], round);
    }
    MPI_Request_free(&request);
#endif
    MPI_Type_free(types + 1);
}

/* An array of one datatype, with nothing readable behind it. */
static MPI_Datatype *at_end_of_memory(MPI_Datatype only) {
    long page = sysconf(_SC_PAGESIZE);
    char *start = mmap(NULL, 2 * page, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    MPI_Datatype *array = (MPI_Datatype *)(start + page) - 1;
    *array = only;
    CHECK(!mprotect(start, page, PROT_READ) && !mprotect(start + page, page, PROT_NONE));
    return array;
}

CASE(intercommunicators_have_a_root_and_a_remote_group) {
    MPI_Comm inter = new_intercomm();
    MPI_Datatype *types = at_end_of_memory(MPI_INT);
    int value = rank ? 0 : 42, in = -1, one = 1, zero = 0;
    MPI_Bcast(&value, 1, MPI_INT, rank ? 0 : MPI_ROOT, inter);
    CHECK_EQUAL(value, 42);
    MPI_Reduce(rank ? &value : NULL, rank ? NULL : &in, 1, MPI_INT, MPI_SUM, rank ? 0 : MPI_ROOT, inter);
    CHECK_EQUAL(in, rank ? -1 : 42);
    MPI_Alltoallw(&rank, &one, &zero, types, &in, &one, &zero, types, inter);
    CHECK_EQUAL(in, peer);
    MPI_Comm_free(&inter);
}

CASE(neighbour_arrays_are_as_long_as_the_degrees) {
    MPI_Comm graph;
    MPI_Datatype *types = at_end_of_memory(MPI_INT);
    MPI_Aint zero = 0;
    int in = -1, one = 1, *volatile unweighted = MPI_UNWEIGHTED;
    MPI_Dist_graph_create_adjacent(WORLD, 1, &peer, unweighted, 1, &peer, unweighted, MPI_INFO_NULL, 0, &graph);
    MPI_Neighbor_alltoallw(&rank, &one, &zero, types, &in, &one, &zero, types, graph);
    CHECK_EQUAL(in, peer);
    MPI_Comm_free(&graph);
}

/* A backend gives the handle of a freed communicator to the next one. */
CASE(array_lengths_follow_a_handle_to_a_new_communicator) {
    for (int round = 0; round < 6; round++) {
        int size = 1 + round % 2, out[2] = {rank, rank}, in[2] = {-1, -1}, counts[2] = {1, 1}, places[2] = {0, sizeof(int)};
        MPI_Datatype both[2] = {MPI_INT, MPI_INT}, *types = size == 1 ? at_end_of_memory(MPI_INT) : both;
        MPI_Comm comm;
        MPI_Comm_split(WORLD, size == 1 ? rank : 0, 0, &comm);
        MPI_Alltoallw(out, counts, places, types, in, counts, places, types, comm);
        CHECK(size == 1 ? in[0] == rank && in[1] == -1 : in[0] == 0 && in[1] == 1);
        MPI_Comm_free(&comm);
    }
}
