/* Patterns on one rank that cost more than a stub: fill-ins, objects and long arrays. Where the header lacks a function,
 * a pattern makes the calls that it stands for. */
#include "patterns.h"
#include <mpi.h>

enum { MANY = 1000, PARTITIONS = 4, MOST_PEERS = 60, CROWD = 600 };

static MPI_Comm alone, graphs[3];
static MPI_Request requests[MANY];
static MPI_Status status;
static int source[CROWD] = {5}, sink[CROWD], ones[CROWD], zeros[CROWD];

static int isendrecv(long n) {
    for (*sink = 0; n > 0; n--) {
#if MPI_VERSION >= 4
        MPI_Isendrecv(source, 1, MPI_INT, 0, 0, sink, 1, MPI_INT, 0, 0, alone, requests);
#else
        MPI_Irecv(sink, 1, MPI_INT, 0, 0, alone, requests);
        MPI_Isend(source, 1, MPI_INT, 0, 0, alone, requests + 1);
        MPI_Wait(requests + 1, MPI_STATUS_IGNORE);
#endif
        MPI_Wait(requests, &status);
    }
    return *sink == *source;
}

static int partitioned(long n) {
#if MPI_VERSION >= 4
    MPI_Precv_init(sink, PARTITIONS, 1, MPI_INT, 0, 0, alone, MPI_INFO_NULL, requests);
    MPI_Psend_init(source, PARTITIONS, 1, MPI_INT, 0, 0, alone, MPI_INFO_NULL, requests + 1);
#else
    MPI_Recv_init(sink, PARTITIONS, MPI_INT, 0, 0, alone, requests);
    MPI_Send_init(source, PARTITIONS, MPI_INT, 0, 0, alone, requests + 1);
#endif
    for (*sink = 0; n > 0; n--) {
        MPI_Start(requests);
        MPI_Start(requests + 1);
#if MPI_VERSION >= 4
        MPI_Pready_range(0, PARTITIONS - 1, requests[1]);
#endif
        MPI_Wait(requests + 1, MPI_STATUS_IGNORE);
        MPI_Wait(requests, &status);
    }
    MPI_Request_free(requests);
    MPI_Request_free(requests + 1);
    return *sink == *source;
}

static void expect(int tag, MPI_Request *request) {
#if MPI_VERSION >= 4
    MPI_Isendrecv(NULL, 0, MPI_INT, MPI_PROC_NULL, 0, sink, 1, MPI_INT, 0, tag, alone, request);
#else
    MPI_Irecv(sink, 1, MPI_INT, 0, tag, alone, request);
#endif
}

/* The one that ends is the last in the array. */
static int waitany_1000(long n) {
    int index = 0;
    for (int i = 0; i < MANY - 1; i++) expect(1, requests + i);
    for (; n > 0; n--) {
        expect(2, requests + MANY - 1);
        MPI_Send(source, 1, MPI_INT, 0, 2, alone);
        MPI_Waitany(MANY, requests, &index, &status);
    }
    for (int i = 0; i < MANY - 1; i++) MPI_Send(source, 1, MPI_INT, 0, 1, alone);
    MPI_Waitall(MANY, requests, MPI_STATUSES_IGNORE);
    return index == MANY - 1;
}

static int alltoallv(long n) {
    for (*sink = 0; n > 0; n--) MPI_Alltoallv(source, ones, zeros, MPI_INT, sink, ones, zeros, MPI_INT, alone);
    return *sink == *source;
}

static int alltoallv_c(long n) {
#if MPI_VERSION >= 4
    const MPI_Count one = 1;
    const MPI_Aint zero = 0;
    for (*sink = 0; n > 0; n--) MPI_Alltoallv_c(source, &one, &zero, MPI_INT, sink, &one, &zero, MPI_INT, alone);
    return *sink == *source;
#else
    return alltoallv(n);
#endif
}

static int group(long n) {
    MPI_Group members = MPI_GROUP_EMPTY;
    for (; n > 0; n--) {
        MPI_Comm_group(alone, &members);
        MPI_Group_free(&members);
    }
    return members == MPI_GROUP_NULL;
}

static int vector_type(long n) {
    MPI_Datatype made = MPI_INT;
    for (; n > 0; n--) {
        MPI_Type_vector(4, 1, 2, MPI_INT, &made);
        MPI_Type_commit(&made);
        MPI_Type_free(&made);
    }
    return made == MPI_DATATYPE_NULL;
}

/* Each neighbour is this rank, and no two in a row have the same datatype. */
static int alltoallw(long n, MPI_Comm graph) {
    MPI_Datatype types[MOST_PEERS];
    MPI_Aint places[MOST_PEERS];
    for (int i = 0; i < MOST_PEERS; i++) types[i] = i % 2 ? MPI_INT : MPI_FLOAT, places[i] = i * sizeof(int);
    for (*sink = 0; n > 0; n--) MPI_Neighbor_alltoallw(source, ones, places, types, sink, ones, places, types, graph);
    return *sink == *source;
}
static int alltoallw_6(long n) { return alltoallw(n, graphs[0]); }
static int alltoallw_60(long n) { return alltoallw(n, graphs[1]); }

/* With more peers than are converted on the stack. Only the first gets data. */
static int alltoallv_c_600(long n) {
#if MPI_VERSION >= 4
    static const MPI_Count counts[CROWD] = {1};
    static const MPI_Aint places[CROWD];
    for (*sink = 0; n > 0; n--) MPI_Neighbor_alltoallv_c(source, counts, places, MPI_INT, sink, counts, places, MPI_INT, graphs[2]);
#else
    static const int counts[CROWD] = {1};
    for (*sink = 0; n > 0; n--) MPI_Neighbor_alltoallv(source, counts, zeros, MPI_INT, sink, counts, zeros, MPI_INT, graphs[2]);
#endif
    return *sink == *source;
}

static int translate(long n, int ranks) {
    MPI_Group members;
    MPI_Comm_group(alone, &members);
    for (*sink = 1; n > 0; n--) MPI_Group_translate_ranks(members, ranks, zeros, members, sink);
    MPI_Group_free(&members);
    return *sink == 0;
}
static int translate_6(long n) { return translate(n, MOST_PEERS / 10); }
static int translate_60(long n) { return translate(n, MOST_PEERS); }

static int testall(long n, int length) {
    int flag = 1;
    for (int i = 0; i < length; i++) MPI_Recv_init(sink, 1, MPI_INT, 0, 0, alone, requests + i);
    for (; n > 0; n--) MPI_Testall(length, requests, &flag, MPI_STATUSES_IGNORE);
    for (int i = 0; i < length; i++) MPI_Request_free(requests + i);
    return flag;
}
static int testall_6(long n) { return testall(n, MOST_PEERS / 10); }
static int testall_60(long n) { return testall(n, MOST_PEERS); }

pattern *find_pattern(const char *name) {
    static const struct named_pattern all[] = {
        NAMED(isendrecv), NAMED(partitioned), NAMED(waitany_1000), NAMED(alltoallv), NAMED(alltoallv_c),
        NAMED(group), NAMED(vector_type), NAMED(alltoallw_6), NAMED(alltoallw_60), NAMED(translate_6),
        NAMED(translate_60), NAMED(testall_6), NAMED(testall_60), NAMED(alltoallv_c_600), {0}};
    return pattern_among(all, name);
}

int begin_patterns(int as_binding) {
    MPI_Init(NULL, NULL);
    MPI_Comm_dup(MPI_COMM_SELF, &alone);
    for (int i = 0; i < CROWD; i++) ones[i] = 1;
    for (int i = 0, peers = MOST_PEERS / 10; i < 3; i++, peers *= 10)
        MPI_Dist_graph_create_adjacent(alone, peers, zeros, ones, peers, zeros, ones, MPI_INFO_NULL, 0, graphs + i);
    return 0;
}

void end_patterns(void) { MPI_Finalize(); }
