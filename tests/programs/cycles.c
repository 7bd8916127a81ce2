/* cycles N    makes and frees handles, requests and errors N times, and checks that memory stays flat */
#include "check.h"
#include <malloc.h>

static void ignore(void *in, void *inout, int *length, MPI_Datatype *type) {}
static void on_error(MPI_Comm *comm, int *code, ...) {}

static void cycle(MPI_Comm comm, long n) {
    MPI_Request requests[10];
    MPI_Datatype type;
    MPI_Errhandler handler;
    MPI_Group group, copy;
    MPI_Info info;
    MPI_Op op;
    int keyval, in[5], zero = 0;
    for (int i = 0; i < 5; i++) {
        MPI_Irecv(in + i, 1, MPI_INT, 0, i, comm, requests + i);
        MPI_Isend(&zero, 1, MPI_INT, 0, i, comm, requests + 5 + i);
    }
    MPI_Waitall(10, requests, MPI_STATUSES_IGNORE);
#if HAS_MPI(4, 1)
    MPI_Isendrecv(&zero, 1, MPI_INT, 0, 0, in, 1, MPI_INT, 0, 0, comm, requests);
    MPI_Wait(requests, MPI_STATUS_IGNORE);
#endif
    MPI_Recv_init(in, 1, MPI_INT, 0, 0, comm, requests), MPI_Request_free(requests);
    MPI_Type_vector(2, 1, 3, MPI_INT, &type), MPI_Type_free(&type);
    MPI_Comm_group(comm, &group), MPI_Group_incl(group, 1, &zero, &copy);
    MPI_Group_free(&group), MPI_Group_free(&copy);
    MPI_Info_create(&info), MPI_Info_set(info, "key", "value");
    CHECK_CLASS(MPI_Info_delete(info, "absent"), MPI_ERR_INFO_NOKEY);
    MPI_Info_free(&info);
    MPI_Op_create(ignore, 1, &op), MPI_Op_free(&op);
    MPI_Comm_create_errhandler(on_error, &handler), MPI_Errhandler_free(&handler);
    MPI_Comm_create_keyval(MPI_COMM_DUP_FN, MPI_COMM_NULL_DELETE_FN, &keyval, NULL);
    MPI_Comm_set_attr(comm, keyval, NULL), MPI_Comm_delete_attr(comm, keyval), MPI_Comm_free_keyval(&keyval);
    /* The message differs each time. */
    CHECK_CLASS(MPI_Send(in, 1, MPI_INT, 2 + n, 0, comm), MPI_ERR_RANK);
}

static long allocated(void) {
    struct mallinfo2 heap = mallinfo2();
    return heap.uordblks + heap.hblkhd;
}

int main(int argc, char **argv) {
    long cycles = atol(argv[1]), before = 0;
    MPI_Init(NULL, NULL);
    MPI_Comm_set_errhandler(MPI_COMM_SELF, MPI_ERRORS_RETURN);
    for (long n = -1000; n < cycles; n++) {
        if (n == 0) before = allocated();
        cycle(MPI_COMM_SELF, n + 1000);
    }
    CHECK_EQUAL((allocated() - before) / 100000, 0);
    report(WORLD);
    return MPI_Finalize();
}
