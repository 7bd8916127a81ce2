#include "suite.h"

static void check_status(MPI_Status *status, int source, int tag, int ints) {
    int count;
    MPI_Get_count(status, MPI_INT, &count);
    CHECK_EQUAL(status->MPI_SOURCE, source);
    CHECK_EQUAL(status->MPI_TAG, tag);
    CHECK_EQUAL(count, ints);
}

CASE(wildcards_match_and_the_status_tells_what) {
    int out[3] = {rank, 1, 2}, in[5] = {-1};
    MPI_Status status = {.MPI_ERROR = 4711};
    MPI_Sendrecv(out, 3, MPI_INT, peer, 9, in, 5, MPI_INT, MPI_ANY_SOURCE, MPI_ANY_TAG, WORLD, &status);
    check_status(&status, peer, 9, 3);
    CHECK_EQUAL(in[0], peer);
    CHECK_EQUAL(status.MPI_ERROR, 4711);
}

CASE(the_null_process_shows_in_the_status) {
    MPI_Status status;
    MPI_Message message;
    MPI_Send(NULL, 0, MPI_INT, MPI_PROC_NULL, 0, WORLD);
    MPI_Recv(NULL, 0, MPI_INT, MPI_PROC_NULL, 0, WORLD, &status);
    check_status(&status, MPI_PROC_NULL, MPI_ANY_TAG, 0);
    MPI_Mprobe(MPI_PROC_NULL, 0, WORLD, &message, &status);
    CHECK(message == MPI_MESSAGE_NO_PROC);
    MPI_Mrecv(NULL, 0, MPI_INT, &message, &status);
    CHECK(message == MPI_MESSAGE_NULL);
    check_status(&status, MPI_PROC_NULL, MPI_ANY_TAG, 0);
}

CASE(null_requests_give_the_empty_status) {
    MPI_Request requests[2] = {MPI_REQUEST_NULL, MPI_REQUEST_NULL};
    MPI_Status statuses[2];
    int index, count, indices[2];
    MPI_Wait(requests, statuses);
    check_status(statuses, MPI_ANY_SOURCE, MPI_ANY_TAG, 0);
    MPI_Waitall(2, requests, statuses);
    check_status(statuses + 1, MPI_ANY_SOURCE, MPI_ANY_TAG, 0);
    MPI_Waitany(2, requests, &index, statuses);
    MPI_Waitsome(2, requests, &count, indices, statuses);
    CHECK(index == MPI_UNDEFINED && count == MPI_UNDEFINED);
}

CASE(an_unfilled_status_is_left_alone) {
    MPI_Request request;
    MPI_Status status, before;
    int flag, in;
    memset(&status, 0x55, sizeof status);
    memcpy(&before, &status, sizeof status);
    MPI_Irecv(&in, 1, MPI_INT, peer, 1, WORLD, &request);
    MPI_Test(&request, &flag, &status);
    CHECK(!flag && !memcmp(&status, &before, sizeof status));
    MPI_Cancel(&request);
    MPI_Wait(&request, &status);
    MPI_Test_cancelled(&status, &flag);
    CHECK(flag && request == MPI_REQUEST_NULL);
}

CASE(arrays_of_requests_complete_at_any_length) {
    for (int length = 1; length < 3000; length = 3 * length + 1) {
        MPI_Request *requests = malloc(2 * length * sizeof *requests);
        MPI_Status *statuses = malloc(2 * length * sizeof *statuses);
        int *in = malloc(length * sizeof *in), *indices = malloc(2 * length * sizeof *in);
        for (int way = 0; way < 3; way++) {
            for (int i = 0; i < length; i++) {
                statuses[i].MPI_ERROR = 4711;
                MPI_Irecv(in + i, 1, MPI_INT, MPI_ANY_SOURCE, i, WORLD, requests + i);
                MPI_Isend(&rank, 1, MPI_INT, peer, i, WORLD, requests + length + i);
            }
            for (int left = 2 * length, done; left > 0; left -= done) {
                done = 1;
                if (way == 0) MPI_Waitall(done = left, requests, statuses);
                if (way == 1) MPI_Waitsome(2 * length, requests, &done, indices, statuses);
                if (way == 2) MPI_Waitany(2 * length, requests, indices, statuses);
                for (int i = 0; i < done; i++) {
                    int index = way == 0 ? i : indices[i];
                    CHECK(requests[index] == MPI_REQUEST_NULL);
                    if (index < length) check_status(statuses + i, peer, index, 1);
                    if (index < length) CHECK_EQUAL(in[index], peer);
                }
            }
        }
        free(requests), free(statuses), free(in), free(indices);
    }
}

CASE(finished_operations_may_share_a_request) {
    MPI_Request requests[100];
    for (int i = 0; i < 100; i++) MPI_Isend(NULL, 0, MPI_INT, MPI_PROC_NULL, 0, WORLD, requests + i);
    for (int i = 0; i < 100; i++) {
        if (i % 2) MPI_Wait(requests + i, MPI_STATUS_IGNORE);
        else MPI_Request_free(requests + i);
        CHECK(requests[i] == MPI_REQUEST_NULL);
    }
}

CASE(persistent_requests_start_again) {
    MPI_Request requests[2];
    MPI_Status statuses[2];
    int in, out;
    MPI_Recv_init(&in, 1, MPI_INT, MPI_ANY_SOURCE, MPI_ANY_TAG, WORLD, requests);
    MPI_Send_init(&out, 1, MPI_INT, peer, 3, WORLD, requests + 1);
    for (out = 0; out < 5; out++) {
        MPI_Startall(2, requests);
        MPI_Waitall(2, requests, statuses);
        CHECK_EQUAL(in, out);
        check_status(statuses, peer, 3, 1);
    }
    MPI_Request_free(requests), MPI_Request_free(requests + 1);
}

CASE(a_buffer_sized_by_the_headers_overhead_is_enough) {
    enum { MESSAGES = 20, INTS = 30000 };
    static int data[INTS];
    int size, detached_size;
    void *detached;
    MPI_Pack_size(INTS, MPI_INT, WORLD, &size);
    size = MESSAGES * (size + MPI_BSEND_OVERHEAD);
    char *buffer = malloc(size);
    MPI_Buffer_attach(buffer, size);
    for (data[INTS - 1] = 0; data[INTS - 1] < MESSAGES; data[INTS - 1]++)
        MPI_Bsend(data, INTS, MPI_INT, peer, 0, WORLD);
    MPI_Barrier(WORLD);
    for (int i = 0; i < MESSAGES; i++) {
        MPI_Recv(data, INTS, MPI_INT, peer, 0, WORLD, MPI_STATUS_IGNORE);
        CHECK_EQUAL(data[INTS - 1], i);
    }
    MPI_Buffer_detach(&detached, &detached_size);
    CHECK(detached == buffer && detached_size == size);
    free(buffer);
}

#ifdef HAS_C2F
CASE(a_status_holds_a_count_beyond_32_bits) {
    MPI_Status status = {0}, copy;
    MPI_Fint fortran[8];
    MPI_Count count;
    int flag;
    MPI_Status_set_elements_x(&status, MPI_BYTE, 0x123456789a);
    MPI_Status_set_cancelled(&status, 1);
    MPI_Status_c2f(&status, fortran);
    MPI_Status_f2c(fortran, &copy);
    MPI_Get_elements_x(&copy, MPI_BYTE, &count);
    MPI_Test_cancelled(&copy, &flag);
    CHECK(count == 0x123456789a && flag);
}
#endif
