/* Requests of fill-ins among the backend's own, and what they keep alive. */
#include "suite.h"

#if HAS_MPI(4, 0) || OMPI_MAJOR_VERSION >= 5

enum { LONG = 300000 };
static int big[2][LONG];

CASE(freed_requests_finish_before_a_disconnect) {
    MPI_Comm comm;
    MPI_Request request;
    MPI_Comm_dup(WORLD, &comm);
    big[0][LONG - 1] = big[1][LONG - 1] = 5 + rank;
    if (rank == 0) {
        MPI_Isendrecv(big[0], LONG, MPI_INT, 1, 0, NULL, 0, MPI_INT, MPI_PROC_NULL, 0, comm, &request);
        MPI_Request_free(&request);
        MPI_Isendrecv_replace(big[1], LONG, MPI_INT, 1, 0, MPI_PROC_NULL, 0, comm, &request);
        MPI_Request_free(&request);
    }
    MPI_Barrier(comm);
    for (int i = 0; i < 2 * rank; i++) MPI_Recv(big[i], LONG, MPI_INT, 0, 0, comm, MPI_STATUS_IGNORE);
    MPI_Comm_disconnect(&comm);
    CHECK(big[0][LONG - 1] == 5 && big[1][LONG - 1] == 5);
}

/* The first rank learns through a file that the receive has advanced, and only then lets its send end. */
CASE(a_request_that_cannot_end_holds_no_other_back) {
    MPI_Request requests[2];
    int number = rank, flag = 0;
    if (rank == 0) {
        MPI_Psend_init(&number, 1, 1, MPI_INT, 1, 0, WORLD, MPI_INFO_NULL, requests), MPI_Start(requests);
        MPI_Irecv(big, LONG, MPI_INT, 1, 1, WORLD, requests + 1), MPI_Barrier(WORLD);
        while (!flag && access("sent", F_OK)) MPI_Testall(2, requests, &flag, MPI_STATUSES_IGNORE);
        MPI_Pready(0, requests[0]), MPI_Wait(requests + 1, MPI_STATUS_IGNORE), unlink("sent");
    } else {
        MPI_Precv_init(&number, 1, 1, MPI_INT, 0, 0, WORLD, MPI_INFO_NULL, requests), MPI_Start(requests);
        MPI_Barrier(WORLD), usleep(50000);
        MPI_Send(big, LONG, MPI_INT, 0, 1, WORLD), fclose(fopen("sent", "w"));
    }
    MPI_Wait(requests, MPI_STATUS_IGNORE), MPI_Request_free(requests);
    CHECK(!flag && number == 0);
}

CASE(persistent_collectives_are_tested_together) {
    MPI_Request requests[2];
    MPI_Status statuses[2];
    int numbers[2] = {rank, rank};
    for (int i = 0; i < 2; i++) MPI_Bcast_init(numbers + i, 1, MPI_INT, i, WORLD, MPI_INFO_NULL, requests + i);
    MPI_Startall(2, requests);
    for (int flag = 0; !flag;) MPI_Testall(2, requests, &flag, statuses);
    CHECK(numbers[0] == 0 && numbers[1] == 1);
    MPI_Request_free(requests), MPI_Request_free(requests + 1);
}

static void add_pairs(void *in, void *inout, int *length, MPI_Datatype *type) {
    for (int i = 0; i < 2 * *length; i++) ((int *)inout)[i] += ((int *)in)[i];
}

CASE(a_persistent_collective_outlives_its_operands) {
    MPI_Comm comm;
    MPI_Datatype pair;
    MPI_Op op;
    MPI_Request request;
    int own[2], sum[2];
    MPI_Comm_dup(WORLD, &comm), MPI_Op_create(add_pairs, 1, &op);
    MPI_Type_contiguous(2, MPI_INT, &pair), MPI_Type_commit(&pair);
    MPI_Allreduce_init(own, sum, 1, pair, op, comm, MPI_INFO_NULL, &request);
    MPI_Op_free(&op), MPI_Type_free(&pair), MPI_Comm_free(&comm);
    for (int round = 0; round < 3; round++) {
        own[0] = round, own[1] = rank;
        MPI_Start(&request), MPI_Wait(&request, MPI_STATUS_IGNORE);
        CHECK(sum[0] == 2 * round && sum[1] == 1);
    }
    MPI_Request_free(&request);
}

#endif
#if HAS_MPI(4, 1)

CASE(a_session_s_buffer_is_apart_from_the_process_s) {
    static char of_process[sizeof big], of_session[1000];
    MPI_Session session;
    MPI_Group group;
    MPI_Comm comm;
    void *buffer;
    int size, number = rank;
    MPI_Buffer_attach(of_process, sizeof of_process);
    if (rank == 0) MPI_Bsend(big, LONG, MPI_INT, 1, 0, WORLD);
    MPI_Session_init(MPI_INFO_NULL, MPI_ERRORS_ARE_FATAL, &session);
    MPI_Session_attach_buffer(session, of_session, sizeof of_session);
    MPI_Session_detach_buffer(session, &buffer, &size);
    MPI_Barrier(WORLD);
    if (rank == 1) MPI_Recv(big, LONG, MPI_INT, 0, 0, WORLD, MPI_STATUS_IGNORE);
    MPI_Buffer_detach(&buffer, &size);

    MPI_Session_attach_buffer(session, of_session, sizeof of_session);
    MPI_Group_from_session_pset(session, "mpi://WORLD", &group);
    MPI_Comm_create_from_group(group, "buffers", MPI_INFO_NULL, MPI_ERRORS_ARE_FATAL, &comm);
    MPI_Bsend(&rank, 1, MPI_INT, peer, 0, comm);
    MPI_Recv(&number, 1, MPI_INT, peer, 0, comm, MPI_STATUS_IGNORE);
    MPI_Session_detach_buffer(session, &buffer, &size);
    CHECK(number == peer && buffer == of_session && size == sizeof of_session);
    MPI_Group_free(&group), MPI_Comm_free(&comm), MPI_Session_finalize(&session);
}

#endif
