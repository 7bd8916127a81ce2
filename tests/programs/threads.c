/* 8 threads race for the first call, and then make, use and free every kind of handle at once. */
#include "check.h"
#include <pthread.h>

enum { THREADS = 8, ROUNDS = 200 };

static pthread_barrier_t gate;
static MPI_Comm comms[THREADS];
static _Thread_local MPI_Datatype own_type;
static _Thread_local int calls;

static void add(void *in, void *inout, int *length, MPI_Datatype *type) {
    CHECK(*type == own_type && *length == 1);
    *(int *)inout += *(int *)in;
}

static int on_delete(MPI_Datatype type, int keyval, void *value, void *state) {
    CHECK(type == own_type && value == state);
    return calls++, MPI_SUCCESS;
}

static void on_error(MPI_Comm *comm, int *code, ...) { calls += *code == MPI_ERR_IO; }

static void one_round(MPI_Comm comm, int round) {
    MPI_Datatype type;
    MPI_Errhandler handler;
    MPI_Group group;
    MPI_Info info;
    MPI_Message message;
    MPI_Op op;
    MPI_Request request;
    int rank, keyval, sum = 1, in = -1;
    MPI_Type_contiguous(1, MPI_INT, &type), MPI_Type_commit(&type);
    own_type = type;
    MPI_Type_create_keyval(MPI_TYPE_NULL_COPY_FN, on_delete, &keyval, &sum);
    MPI_Type_set_attr(type, keyval, &sum);
    MPI_Op_create(add, 1, &op);
    MPI_Reduce_local(&round, &sum, 1, type, op);
    MPI_Comm_group(comm, &group), MPI_Group_rank(group, &rank);
    MPI_Isend(&round, 1, MPI_INT, rank, round, comm, &request);
    MPI_Mprobe(rank, MPI_ANY_TAG, comm, &message, MPI_STATUS_IGNORE);
    MPI_Mrecv(&in, 1, MPI_INT, &message, MPI_STATUS_IGNORE);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    MPI_Info_create(&info), MPI_Info_set(info, "key", "value");
    MPI_Comm_create_errhandler(on_error, &handler);
    MPI_Comm_set_errhandler(comm, handler), MPI_Comm_call_errhandler(comm, MPI_ERR_IO);
    MPI_Errhandler_free(&handler), MPI_Info_free(&info), MPI_Group_free(&group), MPI_Op_free(&op);
    MPI_Type_free(&type), MPI_Type_free_keyval(&keyval);
    CHECK(sum == round + 1 && in == round && calls == 2 * round + 2);
}

static void *work(void *comm) {
    MPI_Comm copy;
    MPI_Win window;
    int flag, *memory;
    pthread_barrier_wait(&gate);
    MPI_Initialized(&flag);
    CHECK(!flag);
    pthread_barrier_wait(&gate), pthread_barrier_wait(&gate);
    MPI_Comm_dup(*(MPI_Comm *)comm, &copy);
    MPI_Win_allocate(4, 4, MPI_INFO_NULL, copy, &memory, &window);
    for (int round = 0; round < ROUNDS; round++) one_round(copy, round);
    MPI_Win_free(&window), MPI_Comm_free(&copy);
    return NULL;
}

int main(void) {
    pthread_t threads[THREADS];
    int provided;
    pthread_barrier_init(&gate, NULL, THREADS + 1);
    for (int i = 0; i < THREADS; i++) pthread_create(threads + i, NULL, work, comms + i);
    pthread_barrier_wait(&gate), pthread_barrier_wait(&gate);
    MPI_Init_thread(NULL, NULL, MPI_THREAD_MULTIPLE, &provided);
    CHECK_EQUAL(provided, MPI_THREAD_MULTIPLE);
    for (int i = 0; i < THREADS; i++) MPI_Comm_dup(MPI_COMM_SELF, comms + i);
    pthread_barrier_wait(&gate);
    for (int i = 0; i < THREADS; i++) pthread_join(threads[i], NULL), MPI_Comm_free(comms + i);
    report(WORLD);
    return MPI_Finalize();
}
