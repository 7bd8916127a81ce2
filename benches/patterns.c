/* The call patterns whose cost is measured. Each checks its result. This is built once against the
 * backend's header and once against a front's. */
#include "patterns.h"
#include <mpi.h>
#include <pthread.h>

enum { HALF = 32, WINDOW = 2 * HALF, LONGEST = 100000, MEGABYTE = 1 << 20 };

static MPI_Comm alone, lanes[2];
static MPI_Datatype two_ints;
static MPI_Op own_sum;
static MPI_Request requests[LONGEST];
static MPI_Status statuses[LONGEST];
static int was_initialized, has_own_sum, own_rank, source[2] = {5, 5}, sink[HALF];

/* On one rank. */

static int rank(long n) {
    int found = -1;
    for (; n > 0; n--) MPI_Comm_rank(MPI_COMM_WORLD, &found);
    return found == own_rank;
}

static int send(long n) {
    int failed = 0;
    for (; n > 0; n--) failed |= MPI_Send(source, 1, MPI_INT, MPI_PROC_NULL, 0, MPI_COMM_WORLD);
    return !failed;
}

static int send_user(long n) {
    int failed = 0;
    for (; n > 0; n--) failed |= MPI_Send(source, 1, two_ints, MPI_PROC_NULL, 0, alone);
    return !failed;
}

static int recv(long n) {
    for (; n > 0; n--) MPI_Recv(sink, 1, MPI_INT, MPI_PROC_NULL, 0, MPI_COMM_WORLD, statuses);
    return statuses->MPI_SOURCE == MPI_PROC_NULL;
}

static int allreduce(long n) {
    for (*sink = 0; n > 0; n--) MPI_Allreduce(source, sink, 1, MPI_INT, MPI_SUM, alone);
    return *sink == *source;
}

static int isend_wait(long n) {
    for (; n > 0; n--) {
        MPI_Isend(source, 1, MPI_INT, MPI_PROC_NULL, 0, alone, requests);
        MPI_Wait(requests, MPI_STATUS_IGNORE);
    }
    return *requests == MPI_REQUEST_NULL;
}

static int window(long n) {
    for (; n > 0; n--) {
        for (int tag = 0; tag < HALF; tag++) MPI_Irecv(sink + tag, 1, MPI_INT, 0, tag, alone, requests + tag);
        for (int tag = 0; tag < HALF; tag++) MPI_Isend(source, 1, MPI_INT, 0, tag, alone, requests + HALF + tag);
        MPI_Waitall(WINDOW, requests, statuses);
    }
    return sink[HALF - 1] == *source && statuses[HALF - 1].MPI_TAG == HALF - 1;
}

static void add(void *in, void *inout, int *length, MPI_Datatype *type) { *(int *)inout += *(int *)in; }

static int user_reduction(long n) {
    int sum = 0;
    /* Not at the start, since any callback makes each later call look at its result. */
    if (!has_own_sum++) MPI_Op_create(add, 1, &own_sum);
    for (long i = 0; i < n; i++) MPI_Reduce_local(source, &sum, 1, MPI_INT, own_sum);
    return sum == n * *source;
}

/* One iteration is one request. */
static int wait_for_all(long n, int length) {
    for (; n > 0; n -= length) {
        for (int i = 0; i < length; i += 2) {
            MPI_Irecv(sink, 1, MPI_INT, 0, 1, alone, requests + i);
            MPI_Isend(source, 1, MPI_INT, 0, 1, alone, requests + i + 1);
        }
        MPI_Waitall(length, requests, statuses);
    }
    return statuses[length - 2].MPI_TAG == 1;
}
static int waitall_10(long n) { return wait_for_all(n, 10); }
static int waitall_1000(long n) { return wait_for_all(n, 1000); }
static int waitall_100000(long n) { return wait_for_all(n, LONGEST); }

static int testany_1000(long n) {
    int index, flag = 1;
    for (int i = 0; i < 1000; i++) MPI_Irecv(sink, 1, MPI_INT, 0, 2, alone, requests + i);
    for (; n > 0; n--) MPI_Testany(1000, requests, &index, &flag, MPI_STATUS_IGNORE);
    for (int i = 0; i < 1000; i++) MPI_Send(source, 1, MPI_INT, 0, 2, alone);
    MPI_Waitall(1000, requests, MPI_STATUSES_IGNORE);
    return !flag;
}

/* On two ranks. */

static int bounce(long n, char *data, int bytes) {
    for (*data = !own_rank; n > 0; n--) {
        if (own_rank == 0) MPI_Send(data, bytes, MPI_BYTE, 1, 0, *lanes);
        MPI_Recv(data, bytes, MPI_BYTE, !own_rank, 0, *lanes, MPI_STATUS_IGNORE);
        if (own_rank == 1) MPI_Send(data, bytes, MPI_BYTE, 0, 0, *lanes);
    }
    return *data == 1;
}

static int ping_pong(long n) { return bounce(n, (char[8]){0}, 8); }

static int megabyte(long n) {
    static _Alignas(4096) char data[MEGABYTE];
    return bounce(n, data, MEGABYTE);
}

static int allreduce_pair(long n) {
    double one = 1, sum = 0;
    for (; n > 0; n--) MPI_Allreduce(&one, &sum, 1, MPI_DOUBLE, MPI_SUM, *lanes);
    return sum == 2;
}

struct stream {
    MPI_Comm lane;
    long windows, data[WINDOW];
};

static void *stream(void *given) {
    struct stream *own = given;
    MPI_Request pending[WINDOW];
    for (long n = own->windows; n > 0; n--) {
        for (int i = 0; i < WINDOW; i++) {
            if (own_rank == 0) MPI_Isend(&own->windows, 1, MPI_LONG, 1, 0, own->lane, pending + i);
            else MPI_Irecv(own->data + i, 1, MPI_LONG, 0, 0, own->lane, pending + i);
        }
        MPI_Waitall(WINDOW, pending, MPI_STATUSES_IGNORE);
        if (own_rank == 0) MPI_Recv(NULL, 0, MPI_BYTE, 1, 1, own->lane, MPI_STATUS_IGNORE);
        else MPI_Send(NULL, 0, MPI_BYTE, 0, 1, own->lane);
    }
    return own_rank == 0 || own->data[WINDOW - 1] == own->windows ? given : NULL;
}

static int message_rate(long n) { return stream(&(struct stream){*lanes, n}) != NULL; }

static int message_rate_2_threads(long n) {
    struct stream second = {lanes[1], n};
    pthread_t thread;
    void *result;
    pthread_create(&thread, NULL, stream, &second);
    int passed = message_rate(n);
    pthread_join(thread, &result);
    return passed && result;
}

pattern *find_pattern(const char *name) {
    static const struct named_pattern all[] = {
        NAMED(rank), NAMED(send), NAMED(send_user), NAMED(recv), NAMED(allreduce), NAMED(isend_wait),
        NAMED(window), NAMED(user_reduction), NAMED(waitall_10), NAMED(waitall_1000),
        NAMED(waitall_100000), NAMED(testany_1000), NAMED(ping_pong), NAMED(megabyte),
        NAMED(allreduce_pair), NAMED(message_rate), NAMED(message_rate_2_threads), {0}};
    return pattern_among(all, name);
}

int begin_patterns(int as_binding) {
    int provided;
    MPI_Initialized(&was_initialized);
    if (!was_initialized)
        MPI_Init_thread(NULL, NULL, as_binding ? MPI_THREAD_MULTIPLE : MPI_THREAD_SINGLE, &provided);
    if (as_binding) MPI_Comm_set_errhandler(MPI_COMM_WORLD, MPI_ERRORS_RETURN);
    if (as_binding) MPI_Comm_set_errhandler(MPI_COMM_SELF, MPI_ERRORS_RETURN);
    MPI_Comm_rank(MPI_COMM_WORLD, &own_rank);
    MPI_Comm_dup(MPI_COMM_SELF, &alone);
    for (int i = 0; i < 2; i++) MPI_Comm_dup(MPI_COMM_WORLD, lanes + i);
    MPI_Type_contiguous(2, MPI_INT, &two_ints);
    MPI_Type_commit(&two_ints);
#if MPI_VERSION >= 4
    /* A fill-in that has finished must leave no cost behind. */
    if (as_binding) MPI_Isendrecv(source, 1, MPI_INT, 0, 0, sink, 1, MPI_INT, 0, 0, alone, requests);
    if (as_binding) MPI_Wait(requests, MPI_STATUS_IGNORE);
#endif
    return own_rank;
}

void end_patterns(void) {
    MPI_Type_free(&two_ints);
    if (!was_initialized) MPI_Finalize();
}
