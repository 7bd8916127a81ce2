/* change_over WAY: calls for a while with fatal errors, then lets them return in that way, and causes one. */
#include "check.h"
#include <pthread.h>

static MPI_Comm comm;

static int exchange(int room) {
    int out[2] = {0}, in[2], rank;
    MPI_Request request;
    MPI_Comm_rank(comm, &rank);
    MPI_Irecv(in, room, MPI_INT, 1 - rank, 0, comm, &request);
    MPI_Send(out, 2, MPI_INT, 1 - rank, 0, comm);
    return MPI_Wait(&request, MPI_STATUS_IGNORE);
}

static void *let_return(void *unused) {
    MPI_Comm_set_errhandler(comm, MPI_ERRORS_RETURN);
    MPI_Comm_set_errhandler(WORLD, MPI_ERRORS_RETURN);
    MPI_Comm_set_errhandler(MPI_COMM_SELF, MPI_ERRORS_RETURN);
    return NULL;
}

/* These run within the very call that then fails. */
static int query(void *state, MPI_Status *status) { return let_return(NULL), MPI_ERR_TRUNCATE; }
static int release(void *state) { return MPI_SUCCESS; }
static int cancel(void *state, int is_complete) { return MPI_SUCCESS; }

int main(int argc, char **argv) {
    const char *way = argv[1];
    int provided, code, class;
    MPI_Init_thread(NULL, NULL, strcmp(way, "thread") ? MPI_THREAD_SINGLE : MPI_THREAD_MULTIPLE, &provided);
    MPI_Comm_dup(WORLD, &comm);
    CHECK_EQUAL(exchange(2), MPI_SUCCESS);
    if (!strcmp(way, "late")) let_return(NULL);
    if (!strcmp(way, "thread")) {
        pthread_t thread;
        pthread_create(&thread, NULL, let_return, NULL), pthread_join(thread, NULL);
    }
    if (!strcmp(way, "callback")) {
        MPI_Request request;
        MPI_Grequest_start(query, release, cancel, NULL, &request);
        MPI_Grequest_complete(request);
        MPI_Error_class(MPI_Wait(&request, &(MPI_Status){0}), &class);
        CHECK(class == MPI_ERR_TRUNCATE || class == MPI_SUCCESS);
    }
    if (!strcmp(way, "file")) {
        MPI_File file;
        code = MPI_File_open(comm, "missing", MPI_MODE_RDONLY, MPI_INFO_NULL, &file);
    } else code = exchange(1);
    MPI_Error_class(code, &class);
    CHECK_EQUAL(class, strcmp(way, "file") ? MPI_ERR_TRUNCATE : MPI_ERR_NO_SUCH_FILE);
    report(WORLD);
    return MPI_Finalize();
}
