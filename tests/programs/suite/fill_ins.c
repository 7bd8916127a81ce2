/* What MPI 4 added. Most backends get it from the hub. */
#include "suite.h"

#if HAS_MPI(4, 0)
CASE(isendrecv_completes_among_other_requests_in_every_way) {
    for (int way = 0; way < 6; way++) {
        MPI_Request requests[4] = {MPI_REQUEST_NULL};
        MPI_Status statuses[4];
        int in[2] = {-1, -1}, indices[4], flag, done;
        MPI_Isendrecv(&rank, 1, MPI_INT, peer, 5, in, 1, MPI_INT, peer, 5, WORLD, requests + 1);
        MPI_Irecv(in + 1, 1, MPI_INT, peer, 6, WORLD, requests + 2);
        MPI_Isend(&rank, 1, MPI_INT, peer, 6, WORLD, requests + 3);
        for (int left = 3; left > 0; left -= done) {
            if (way == 0) MPI_Waitall(4, requests, statuses), done = 3;
            if (way == 1) MPI_Testall(4, requests, &flag, statuses), done = 3 * flag;
            if (way == 2) MPI_Waitany(4, requests, indices, statuses), done = 1;
            if (way == 3) MPI_Testany(4, requests, indices, &done, statuses);
            if (way == 4) MPI_Waitsome(4, requests, &done, indices, statuses);
            if (way == 5) MPI_Testsome(4, requests, &done, indices, statuses);
            for (int i = 0; i < done; i++) {
                int index = way < 2 ? i + 1 : indices[i];
                MPI_Status *status = statuses + (way < 2 ? index : i);
                CHECK(requests[index] == MPI_REQUEST_NULL);
                if (index < 3) CHECK(status->MPI_SOURCE == peer && status->MPI_TAG == 4 + index);
            }
        }
        CHECK(in[0] == peer && in[1] == peer);
    }
}

CASE(isendrecv_replace_sends_what_was_there_first) {
    static int data[100000];
    MPI_Request request;
    for (int i = 0; i < LENGTH(data); i++) data[i] = i + rank;
    MPI_Isendrecv_replace(data, LENGTH(data), MPI_INT, peer, 0, peer, 0, WORLD, &request);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    for (int i = 0; i < LENGTH(data); i++) CHECK_EQUAL(data[i], i + peer);
}

/* The hub numbers its info objects and its requests alike. */
CASE(requests_outlive_info_objects) {
    MPI_Info infos[8];
    MPI_Request requests[8];
    int in[8];
    for (int i = 0; i < 8; i++) MPI_Info_create(infos + i);
    for (int i = 0; i < 8; i++)
        MPI_Isendrecv(&rank, 1, MPI_INT, peer, i, in + i, 1, MPI_INT, peer, i, WORLD, requests + i);
    for (int i = 0; i < 8; i++) MPI_Info_free(infos + i);
    MPI_Waitall(8, requests, MPI_STATUSES_IGNORE);
    for (int i = 0; i < 8; i++) CHECK_EQUAL(in[i], peer);
}

CASE(persistent_collectives_start_in_any_order) {
    MPI_Request requests[2];
    int out = 0, sum, value = 0;
    MPI_Allreduce_init(&out, &sum, 1, MPI_INT, MPI_SUM, WORLD, MPI_INFO_NULL, requests);
    MPI_Bcast_init_c(&value, 1, MPI_INT, 1, WORLD, MPI_INFO_NULL, requests + 1);
    for (int round = 0; round < 4; round++) {
        out = round + rank, value = rank * round;
        MPI_Start(requests + rank), MPI_Start(requests + peer);
        MPI_Waitall(2, requests, MPI_STATUSES_IGNORE);
        CHECK(sum == 2 * round + 1 && value == round);
    }
    MPI_Request_free(requests), MPI_Request_free(requests + 1);
}

#endif

#if HAS_MPI(4, 0) || OMPI_MAJOR_VERSION >= 5
CASE(partitions_do_not_match_ordinary_messages) {
    MPI_Request requests[2], ordinary;
    MPI_Status status;
    const MPI_Comm comms[2] = {WORLD, lenient};
    int data[2][8], in = -1, flag;
    MPI_Irecv(&in, 1, MPI_INT, MPI_ANY_SOURCE, MPI_ANY_TAG, WORLD, &ordinary);
    /* The two ends make theirs in opposite orders. */
    for (int i = 0; i < 2; i++) {
        if (rank == 0) MPI_Psend_init(data[i], 4, 2, MPI_INT, 1, 3, comms[i], MPI_INFO_NULL, requests + i);
        else MPI_Precv_init(data[!i], 2, 4, MPI_INT, 0, 3, comms[!i], MPI_INFO_NULL, requests + !i);
    }
    for (int round = 0; round < 3; round++) {
        MPI_Startall(2, requests);
        for (int i = 0; i < 2 && rank == 0; i++) {
            for (int j = 0; j < 8; j++) data[i][j] = 100 * round + 10 * i + j;
            MPI_Pready(3, requests[i]), MPI_Pready_range(0, 1, requests[i]);
            MPI_Pready_list(1, (int[]){2}, requests[i]);
        }
        for (flag = !rank; !flag;) MPI_Parrived(requests[0], 1, &flag);
        MPI_Waitall(2, requests, MPI_STATUSES_IGNORE);
        CHECK(data[0][7] == 100 * round + 7 && data[1][0] == 100 * round + 10);
    }
    MPI_Send(&rank, 1, MPI_INT, peer, 9, WORLD);
    MPI_Wait(&ordinary, &status);
    CHECK(in == peer && status.MPI_TAG == 9);
    MPI_Request_free(requests), MPI_Request_free(requests + 1);
}

CASE(a_communicator_is_duplicated_with_hints_in_the_background) {
    MPI_Comm comm;
    MPI_Info info;
    MPI_Request request;
    int result;
    MPI_Info_create(&info);
    MPI_Info_set(info, "mpi_assert_no_any_tag", "true");
    MPI_Comm_idup_with_info(WORLD, info, &comm, &request);
    MPI_Info_free(&info);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    MPI_Comm_compare(comm, WORLD, &result);
    CHECK_EQUAL(result, MPI_CONGRUENT);
    MPI_Comm_free(&comm);
}
#endif

#if HAS_MPI(4, 1)
CASE(requests_are_inspected_without_being_freed) {
    MPI_Request requests[3] = {MPI_REQUEST_NULL};
    MPI_Status statuses[3];
    int in[2], flag, index, count, indices[3], source;
    MPI_Irecv(in, 1, MPI_INT, peer, 1, WORLD, requests + 1);
    MPI_Irecv(in + 1, 1, MPI_INT, peer, 2, WORLD, requests + 2);
    MPI_Request_get_status_some(3, requests, &count, indices, statuses);
    CHECK_EQUAL(count, 0);
    MPI_Barrier(WORLD);
    MPI_Send(&rank, 1, MPI_INT, peer, 2, WORLD);
    for (flag = 0; !flag;) MPI_Request_get_status_any(3, requests, &index, &flag, statuses);
    CHECK(index == 2 && statuses->MPI_TAG == 2 && requests[2] != MPI_REQUEST_NULL);
    MPI_Barrier(WORLD);
    MPI_Send(&rank, 1, MPI_INT, peer, 1, WORLD);
    for (flag = 0; !flag;) MPI_Request_get_status_all(3, requests, &flag, statuses);
    MPI_Status_get_source(statuses + 1, &source);
    CHECK_EQUAL(source, peer);
    MPI_Waitall(3, requests, MPI_STATUSES_IGNORE);
}

CASE(an_automatic_buffer_has_no_size) {
    static int data[200000];
    MPI_Request flush;
    void *detached;
    int size;
    MPI_Comm_attach_buffer(lenient, MPI_BUFFER_AUTOMATIC, 0);
    for (data[0] = 0; data[0] < 10; data[0]++)
        CHECK_EQUAL(MPI_Bsend(data, LENGTH(data), MPI_INT, peer, 0, lenient), MPI_SUCCESS);
    MPI_Barrier(WORLD);
    for (int i = 0; i < 10; i++) {
        MPI_Recv(data, LENGTH(data), MPI_INT, peer, 0, lenient, MPI_STATUS_IGNORE);
        CHECK_EQUAL(data[0], i);
    }
    MPI_Comm_iflush_buffer(lenient, &flush);
    MPI_Wait(&flush, MPI_STATUS_IGNORE);
    MPI_Comm_detach_buffer(lenient, &detached, &size);
    CHECK(detached == MPI_BUFFER_AUTOMATIC);
}

CASE(local_queries_of_mpi_4_1_answer) {
    MPI_Datatype pair;
    MPI_Info info = MPI_INFO_NULL;
    MPI_Type_get_value_index(MPI_DOUBLE, MPI_INT, &pair);
    MPI_Get_hw_resource_info(&info);
    CHECK(pair == MPI_DOUBLE_INT && info != MPI_INFO_NULL);
    MPI_Info_free(&info);
}
#endif
