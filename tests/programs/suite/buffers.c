/* Each way in which a buffer gets to the backend, with memory that may be a GPU's. */
#include "memory.h"
#include "suite.h"

static int *out, *in, length;

/* Libraries send short and long messages in different ways. */
#define BUFFER_CASE(name)                                                                          \
    static void with_buffers_##name(void);                                                         \
    CASE(buffers_##name) {                                                                         \
        for (length = 4; length < 1000000; length *= 256) {                                        \
            out = new_buffer(2 * length, 1000 * rank), in = new_buffer(2 * length, -7);            \
            with_buffers_##name();                                                                 \
            free_buffer(out), free_buffer(in);                                                     \
        }                                                                                          \
    }                                                                                              \
    static void with_buffers_##name(void)

static void check_from_peer(const int *buffer) { check_buffer(buffer, length, 1, 1000 * peer, 1); }
static void check_sum(const int *buffer) { check_buffer(buffer, length, 1, 1000, 2); }

BUFFER_CASE(sendrecv) {
    MPI_Sendrecv(out, length, MPI_INT, peer, 0, in, length, MPI_INT, peer, 0, WORLD, MPI_STATUS_IGNORE);
    check_from_peer(in);
}

BUFFER_CASE(strided) {
    MPI_Request requests[2];
    MPI_Datatype every_other;
    MPI_Type_vector(length < 2000 ? length : 2000, 1, 2, MPI_INT, &every_other);
    MPI_Type_commit(&every_other);
    MPI_Irecv(in, 1, every_other, peer, 0, WORLD, requests);
    MPI_Isend(out, 1, every_other, peer, 0, WORLD, requests + 1);
    MPI_Waitall(2, requests, MPI_STATUSES_IGNORE);
    check_buffer(in, length < 2000 ? length : 2000, 2, 1000 * peer, 2);
    check_buffer(in + 1, length, 2, -6, 2);
    MPI_Type_free(&every_other);
}

BUFFER_CASE(bsend) {
    int size = length * sizeof *out + MPI_BSEND_OVERHEAD;
    void *room = malloc(size);
    MPI_Buffer_attach(room, size);
    MPI_Bsend(out, length, MPI_INT, peer, 0, WORLD);
    fill_buffer(out, length, -1);
    MPI_Recv(in, length, MPI_INT, peer, 0, WORLD, MPI_STATUS_IGNORE);
    check_from_peer(in);
    MPI_Buffer_detach(&room, &size);
    free(room);
}

BUFFER_CASE(pack) {
    int size = length * sizeof *out, packed = 0, unpacked = 0;
    void *room = malloc(size);
    MPI_Pack(out, length, MPI_INT, room, size, &packed, WORLD);
    MPI_Unpack(room, packed, &unpacked, in, length, MPI_INT, WORLD);
    check_buffer(in, length, 1, 1000 * rank, 1);
    free(room);
}

BUFFER_CASE(allreduce) {
    MPI_Allreduce(out, in, length, MPI_INT, MPI_SUM, WORLD);
    MPI_Allreduce(MPI_IN_PLACE, out, length, MPI_INT, MPI_SUM, WORLD);
    check_sum(in), check_sum(out);
}

BUFFER_CASE(alltoallw) {
    const int counts[2] = {length, length}, offsets[2] = {0, length * sizeof *out};
    const MPI_Datatype types[2] = {MPI_INT, MPI_INT};
    MPI_Alltoallw(out, counts, offsets, types, in, counts, offsets, types, WORLD);
    for (int i = 0; i < 2; i++) check_buffer(in + i * length, length, 1, 1000 * i + rank * length, 1);
}

#if HAS_MPI(4, 0) || OMPI_MAJOR_VERSION >= 5
BUFFER_CASE(isendrecv) {
    MPI_Request request;
    MPI_Isendrecv(out, length, MPI_INT, peer, 0, in, length, MPI_INT, peer, 0, WORLD, &request);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    MPI_Isendrecv_replace(out, length, MPI_INT, peer, 0, peer, 0, WORLD, &request);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    check_from_peer(in), check_from_peer(out);
}

BUFFER_CASE(partitioned) {
    MPI_Request request;
    if (rank == 0) MPI_Psend_init(out, 2, length / 2, MPI_INT, 1, 0, WORLD, MPI_INFO_NULL, &request);
    else MPI_Precv_init(in, 2, length / 2, MPI_INT, 0, 0, WORLD, MPI_INFO_NULL, &request);
    for (int round = 0; round < 2; round++) {
        fill_buffer(out, length, round);
        MPI_Start(&request);
        if (rank == 0) MPI_Pready_range(0, 1, request);
        MPI_Wait(&request, MPI_STATUS_IGNORE);
        if (rank == 1) check_buffer(in, length, 1, round, 1);
    }
    MPI_Request_free(&request);
}

BUFFER_CASE(persistent_bcast) {
    MPI_Request request;
    MPI_Bcast_init(out, length, MPI_INT, 1, WORLD, MPI_INFO_NULL, &request);
    MPI_Start(&request);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    check_buffer(out, length, 1, 1000, 1);
    MPI_Request_free(&request);
}
#endif

#if HAS_MPI(4, 0)
BUFFER_CASE(large_counts) {
    const MPI_Count counts[2] = {length, length};
    const MPI_Aint offsets[2] = {0, length};
    MPI_Allgatherv_c(out, length, MPI_INT, in, counts, offsets, MPI_INT, WORLD);
    check_from_peer(in + peer * length);
    MPI_Allreduce_c(out, in, length, MPI_INT, MPI_SUM, WORLD);
    check_sum(in);
}
#endif

#if HAS_MPI(4, 1)
BUFFER_CASE(automatic_bsend) {
    void *room;
    int size;
    MPI_Comm_attach_buffer(lenient, MPI_BUFFER_AUTOMATIC, 0);
    CHECK_EQUAL(MPI_Bsend(out, length, MPI_INT, peer, 0, lenient), MPI_SUCCESS);
    MPI_Recv(in, length, MPI_INT, peer, 0, lenient, MPI_STATUS_IGNORE);
    check_from_peer(in);
    MPI_Comm_detach_buffer(lenient, &room, &size);
}
#endif
