/* 8 threads race for the first call, and then make, use and free every kind of handle at once. */
#include "check.h"
#include <pthread.h>

enum { THREADS = 8, ROUNDS = 200, MANY = 5000 };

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

/* The MPICH front's table grows while the other threads look into it. */
static void hold_many_datatypes(void) {
    MPI_Datatype types[MANY];
    for (int i = 0; i < MANY; i++) MPI_Type_contiguous(i, MPI_CHAR, types + i);
    for (int i = 0, size; i < MANY; i++) {
        MPI_Type_size(types[i], &size), MPI_Type_free(types + i);
        CHECK_EQUAL(size, i);
    }
}

static int count(void *counter) { return ++*(int *)counter, MPI_SUCCESS; }
static int on_query(void *state, MPI_Status *status) { return count(state); }
static int on_cancel(void *state, int is_complete) { return count(state); }
static int on_comm_copy(MPI_Comm comm, int keyval, void *state, void *in, void *out, int *flag) {
    return *(void **)out = in, *flag = 1, count(state);
}
static int on_comm_delete(MPI_Comm comm, int keyval, void *value, void *state) { return count(state); }
static int on_window_delete(MPI_Win window, int keyval, void *value, void *state) { return count(state); }
static void on_window_error(MPI_Win *window, int *code, ...) { calls += *code == MPI_ERR_IO; }
static void on_file_error(MPI_File *file, int *code, ...) { calls += *code == MPI_ERR_IO; }

static void use_the_dearer_handles(MPI_Comm comm) {
    MPI_Comm copy;
    MPI_Errhandler handler;
    MPI_File file;
    MPI_Request request;
    MPI_Win window;
    char name[40];
    int keyval, *memory;
    calls = 0;
    MPI_Comm_create_keyval(on_comm_copy, on_comm_delete, &keyval, &calls);
    MPI_Comm_set_attr(comm, keyval, NULL), MPI_Comm_dup(comm, &copy), MPI_Comm_free(&copy);
    MPI_Comm_delete_attr(comm, keyval), MPI_Comm_free_keyval(&keyval);
    CHECK_EQUAL(calls, 3);
    MPI_Grequest_start(on_query, count, on_cancel, &calls, &request);
    MPI_Cancel(&request), MPI_Grequest_complete(request), MPI_Wait(&request, &(MPI_Status){0});
    CHECK_EQUAL(calls, 6);
    MPI_Win_allocate(4, 4, MPI_INFO_NULL, comm, &memory, &window);
    MPI_Win_create_keyval(MPI_WIN_NULL_COPY_FN, on_window_delete, &keyval, &calls);
    MPI_Win_create_errhandler(on_window_error, &handler), MPI_Win_set_errhandler(window, handler);
    MPI_Win_set_attr(window, keyval, NULL), MPI_Win_call_errhandler(window, MPI_ERR_IO);
    MPI_Win_free(&window), MPI_Win_free_keyval(&keyval), MPI_Errhandler_free(&handler);
    CHECK_EQUAL(calls, 8);
    sprintf(name, "%d-%p", getpid(), (void *)name);
    MPI_File_open(comm, name, MPI_MODE_CREATE | MPI_MODE_RDWR | MPI_MODE_DELETE_ON_CLOSE, MPI_INFO_NULL, &file);
    MPI_File_create_errhandler(on_file_error, &handler), MPI_File_set_errhandler(file, handler);
    MPI_File_call_errhandler(file, MPI_ERR_IO), MPI_File_close(&file), MPI_Errhandler_free(&handler);
    CHECK_EQUAL(calls, 9);
#if HAS_MPI(4, 0)
    MPI_Session session;
    MPI_Session_init(MPI_INFO_NULL, MPI_ERRORS_ARE_FATAL, &session), MPI_Session_finalize(&session);
#endif
}

static void *work(void *comm) {
    MPI_Comm copy;
    int flag;
    pthread_barrier_wait(&gate);
    MPI_Initialized(&flag);
    CHECK(!flag);
    pthread_barrier_wait(&gate), pthread_barrier_wait(&gate);
    MPI_Comm_dup(*(MPI_Comm *)comm, &copy);
    for (int round = 0; round < ROUNDS; round++) one_round(copy, round);
    hold_many_datatypes(), use_the_dearer_handles(copy);
    MPI_Comm_free(&copy);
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
