#include "suite.h"

static MPI_Comm seen_comm;
static int seen_code, calls;

static void note(MPI_Comm *comm, int *code, ...) { seen_comm = *comm, seen_code = *code, calls++; }

CASE(invalid_ranks_and_tags_do_not_become_sentinels) {
    for (int value = -5; value < 0; value++) {
        if (value != MPI_PROC_NULL) CHECK_CLASS(MPI_Send(NULL, 0, MPI_INT, value, 0, lenient), MPI_ERR_RANK);
        CHECK_CLASS(MPI_Send(NULL, 0, MPI_INT, peer, value, lenient), MPI_ERR_TAG);
        int flag;
        if (value != MPI_ANY_TAG)
            CHECK_CLASS(MPI_Iprobe(peer, value, lenient, &flag, MPI_STATUS_IGNORE), MPI_ERR_TAG);
    }
}

CASE(invalid_arguments_keep_their_class) {
    int in, out = 0;
    CHECK_CLASS(MPI_Send(&out, -1, MPI_INT, peer, 0, lenient), MPI_ERR_COUNT);
    CHECK_CLASS(MPI_Send(&out, 1, MPI_DATATYPE_NULL, peer, 0, lenient), MPI_ERR_TYPE);
    CHECK_CLASS(MPI_Allreduce(&out, &in, 1, MPI_INT, MPI_OP_NULL, lenient), MPI_ERR_OP);
    CHECK_CLASS(MPI_Bcast(&out, 1, MPI_INT, 2, lenient), MPI_ERR_ROOT);
    CHECK_CLASS(MPI_Cart_rank(lenient, &out, &in), MPI_ERR_TOPOLOGY);
}

CASE(a_handler_gets_the_callers_handle_and_code_after_it_is_freed) {
    MPI_Comm comm;
    MPI_Errhandler handler;
    char text[MPI_MAX_ERROR_STRING];
    int data[2] = {0}, length;
    calls = 0;
    MPI_Comm_dup(WORLD, &comm);
    MPI_Comm_create_errhandler(note, &handler);
    MPI_Comm_set_errhandler(comm, handler);
    MPI_Errhandler_free(&handler);
    if (rank == 0) MPI_Send(data, 2, MPI_INT, 1, 0, comm);
    if (rank == 1) {
        int code = MPI_Recv(data, 1, MPI_INT, 0, 0, comm, MPI_STATUS_IGNORE);
        CHECK(calls == 1 && seen_comm == comm && code <= MPI_ERR_LASTCODE);
        CHECK_CLASS(code, MPI_ERR_TRUNCATE);
        CHECK_CLASS(seen_code, MPI_ERR_TRUNCATE);
        MPI_Error_string(code, text, &length);
        CHECK(length == (int)strlen(text) && (strstr(text, "runcat") || strstr(text, "TRUNCATE")));
    }
    MPI_Comm_call_errhandler(comm, MPI_ERR_IO);
    CHECK(calls == 1 + rank && seen_code == MPI_ERR_IO);
    MPI_Comm_free(&comm);
}

CASE(a_call_still_fails_after_a_handler_has_seen_its_error) {
    MPI_Comm comms[2] = {WORLD}, part;
    MPI_Errhandler handler;
    MPI_Comm_dup(WORLD, comms + 1);
    MPI_Comm_create_errhandler(note, &handler);
    for (int i = 0; i < 2; i++) {
        calls = 0;
        MPI_Comm_set_errhandler(comms[i], handler);
        CHECK_CLASS(MPI_Comm_split_type(comms[i], 9999, 0, MPI_INFO_NULL, &part), MPI_ERR_ARG);
        CHECK(calls == 1 && seen_comm == comms[i]);
        CHECK_EQUAL(MPI_Barrier(comms[i]), MPI_SUCCESS);
    }
    MPI_Comm_set_errhandler(WORLD, MPI_ERRORS_ARE_FATAL);
    MPI_Errhandler_free(&handler), MPI_Comm_free(comms + 1);
}

CASE(statuses_hold_the_errors_of_a_failed_waitall) {
    MPI_Request requests[2];
    MPI_Status statuses[2];
    int data[3] = {0};
    if (rank == 0) {
        /* Open MPI 4.1 hangs if a request has failed before the wait. */
        MPI_Recv(NULL, 0, MPI_INT, 1, 0, WORLD, MPI_STATUS_IGNORE), usleep(50000);
        MPI_Send(data, 1, MPI_INT, 1, 0, lenient), MPI_Send(data, 2, MPI_INT, 1, 1, lenient);
        return;
    }
    /* MPICH 4.0 and Intel MPI raise this on the world. */
    MPI_Comm_set_errhandler(WORLD, MPI_ERRORS_RETURN);
    for (int i = 0; i < 2; i++) MPI_Irecv(data + i, 1, MPI_INT, 0, i, lenient, requests + i);
    MPI_Send(NULL, 0, MPI_INT, 0, 0, WORLD);
    CHECK_CLASS(MPI_Waitall(2, requests, statuses), MPI_ERR_IN_STATUS);
    CHECK_EQUAL(statuses[0].MPI_ERROR, MPI_SUCCESS);
    CHECK_CLASS(statuses[1].MPI_ERROR, MPI_ERR_TRUNCATE);
    MPI_Comm_set_errhandler(WORLD, MPI_ERRORS_ARE_FATAL);
}

CASE(every_class_is_its_own_and_reaches_a_handler) {
    const int classes[] = {
        MPI_ERR_ACCESS, MPI_ERR_AMODE, MPI_ERR_ARG, MPI_ERR_ASSERT, MPI_ERR_BAD_FILE, MPI_ERR_BASE,
        MPI_ERR_BUFFER, MPI_ERR_COMM, MPI_ERR_CONVERSION, MPI_ERR_COUNT, MPI_ERR_DIMS, MPI_ERR_DISP,
        MPI_ERR_DUP_DATAREP, MPI_ERR_FILE, MPI_ERR_FILE_EXISTS, MPI_ERR_FILE_IN_USE, MPI_ERR_GROUP,
        MPI_ERR_INFO, MPI_ERR_INFO_KEY, MPI_ERR_INFO_NOKEY, MPI_ERR_INFO_VALUE, MPI_ERR_INTERN,
        MPI_ERR_IN_STATUS, MPI_ERR_IO, MPI_ERR_KEYVAL, MPI_ERR_LOCKTYPE, MPI_ERR_NAME, MPI_ERR_NOT_SAME,
        MPI_ERR_NO_MEM, MPI_ERR_NO_SPACE, MPI_ERR_NO_SUCH_FILE, MPI_ERR_OP, MPI_ERR_OTHER,
        MPI_ERR_PENDING, MPI_ERR_PORT, MPI_ERR_QUOTA, MPI_ERR_RANK, MPI_ERR_READ_ONLY, MPI_ERR_REQUEST,
        MPI_ERR_RMA_ATTACH, MPI_ERR_RMA_CONFLICT, MPI_ERR_RMA_FLAVOR, MPI_ERR_RMA_RANGE,
        MPI_ERR_RMA_SHARED, MPI_ERR_RMA_SYNC, MPI_ERR_ROOT, MPI_ERR_SERVICE, MPI_ERR_SIZE,
        MPI_ERR_SPAWN, MPI_ERR_TAG, MPI_ERR_TOPOLOGY, MPI_ERR_TRUNCATE, MPI_ERR_TYPE, MPI_ERR_UNKNOWN,
        MPI_ERR_UNSUPPORTED_DATAREP, MPI_ERR_UNSUPPORTED_OPERATION, MPI_ERR_WIN};
    MPI_Comm comm;
    MPI_Errhandler handler;
    MPI_Comm_dup(MPI_COMM_SELF, &comm);
    MPI_Comm_create_errhandler(note, &handler);
    MPI_Comm_set_errhandler(comm, handler);
    for (int i = 0; i < LENGTH(classes); i++) {
        MPI_Comm_call_errhandler(comm, classes[i]);
        CHECK_CLASS(seen_code, classes[i]);
    }
    MPI_Errhandler_free(&handler), MPI_Comm_free(&comm);
}

static int refuse_to_copy(MPI_Comm comm, int keyval, void *code, void *value, void *copy, int *flag) {
    return *(int *)code;
}

CASE(a_users_error_code_passes_through_the_backend) {
    MPI_Comm comm, copy;
    char text[MPI_MAX_ERROR_STRING];
    int class, code, keyval, length, flag, *last;
    MPI_Add_error_class(&class);
    MPI_Add_error_code(class, &code);
    MPI_Add_error_string(code, "out of luck");
    MPI_Comm_get_attr(WORLD, MPI_LASTUSEDCODE, &last, &flag);
    CHECK(class > MPI_ERR_LASTCODE && flag && *last >= class);
    MPI_Comm_dup(MPI_COMM_SELF, &comm);
    MPI_Comm_set_errhandler(comm, MPI_ERRORS_RETURN);
    MPI_Comm_create_keyval(refuse_to_copy, MPI_COMM_NULL_DELETE_FN, &keyval, &code);
    MPI_Comm_set_attr(comm, keyval, NULL);
    CHECK_CLASS(MPI_Comm_dup(comm, &copy), class);
    MPI_Error_string(code, text, &length);
    CHECK(!strcmp(text, "out of luck"));
    MPI_Comm_free_keyval(&keyval), MPI_Comm_free(&comm);
#if HAS_MPI(4, 1)
    MPI_Remove_error_string(code), MPI_Remove_error_code(code), MPI_Remove_error_class(class);
    MPI_Comm_get_attr(WORLD, MPI_LASTUSEDCODE, &last, &flag);
    CHECK(*last < class);
#endif
}
