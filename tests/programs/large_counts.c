/* More than 2^31 elements through each kind of operation. Each rank has two buffers and no more. */
#include "check.h"
#include <sys/resource.h>

static const MPI_Count COUNT = (1LL << 31) + 12345;

static void fill(unsigned char *data, int seed) {
    for (MPI_Count i = 0; i < COUNT; i++) data[i] = (unsigned)(i >> 3) * 2654435761u >> 26;
    data[0] += seed, data[COUNT - 1] += seed;
}

static void verify(const unsigned char *data, int seed, int times, int line) {
    int wrong = 0;
    for (MPI_Count i = 1; i < COUNT - 1; i++) wrong |= data[i] ^ times * ((unsigned)(i >> 3) * 2654435761u >> 26);
    wrong |= data[COUNT - 1] ^ (seed + times * ((unsigned)((COUNT - 1) >> 3) * 2654435761u >> 26));
    check_that(!wrong && data[0] == seed, "the data is intact", __FILE__, line);
}

static long peak_megabytes(void) {
    struct rusage usage;
    getrusage(RUSAGE_SELF, &usage);
    return usage.ru_maxrss >> 10;
}

int main(void) {
    unsigned char *data = malloc(COUNT), *other = malloc(COUNT);
    MPI_Status status;
    MPI_Request request;
    MPI_Count count = 0;
    MPI_Win window;
    MPI_File file;
    int rank;
    MPI_Init(NULL, NULL);
    MPI_Comm_rank(WORLD, &rank);

    if (rank == 0) fill(data, 1), MPI_Send_c(data, COUNT, MPI_BYTE, 1, 0, WORLD);
    if (rank == 1) {
        MPI_Irecv_c(data, COUNT + 1, MPI_BYTE, 0, 0, WORLD, &request);
        MPI_Wait(&request, &status);
        MPI_Get_count_c(&status, MPI_BYTE, &count);
        CHECK_EQUAL(count, COUNT);
    }
    verify(data, 1, 1, __LINE__);
    /* One buffer is in use, so a copy of the payload would show. */
    CHECK(peak_megabytes() < 2500);

    if (rank == 1) fill(other, 2);
    MPI_Bcast_c(other, COUNT, MPI_BYTE, 1, WORLD);
    verify(other, 2, 1, __LINE__);

    MPI_Count counts[2] = {0};
    MPI_Aint places[2] = {0};
    MPI_Datatype types[2] = {MPI_BYTE, MPI_BYTE};
    counts[1 - rank] = COUNT;
    MPI_Alltoallw_c(data, counts, places, types, other, counts, places, types, WORLD);
    verify(other, 1, 1, __LINE__);

    count = 0, fill(data, 3);
    MPI_Pack_c(data, COUNT, MPI_BYTE, other, COUNT, &count, WORLD);
    CHECK_EQUAL(count, COUNT), verify(other, 3, 1, __LINE__);

    MPI_Allreduce_c(data, other, COUNT, MPI_UINT8_T, MPI_SUM, WORLD);
    verify(other, 6, 2, __LINE__);

    MPI_Win_create(other, COUNT, 1, MPI_INFO_NULL, WORLD, &window);
    MPI_Win_fence(0, window);
    if (rank == 0) MPI_Put_c(data, COUNT, MPI_BYTE, 1, 0, COUNT, MPI_BYTE, window);
    MPI_Win_fence(0, window);
    MPI_Win_free(&window);
    if (rank == 1) verify(other, 3, 1, __LINE__);

    const int mode = MPI_MODE_CREATE | MPI_MODE_RDWR | MPI_MODE_DELETE_ON_CLOSE;
    if (rank == 0) {
        CHECK_EQUAL(MPI_File_open(MPI_COMM_SELF, "large", mode, MPI_INFO_NULL, &file), MPI_SUCCESS);
        CHECK_EQUAL(MPI_File_write_at_c(file, 0, data, COUNT, MPI_BYTE, &status), MPI_SUCCESS);
        CHECK_EQUAL(MPI_File_read_at_c(file, 0, other, COUNT, MPI_BYTE, &status), MPI_SUCCESS);
        MPI_Get_count_c(&status, MPI_BYTE, &count);
        CHECK_EQUAL(count, COUNT), verify(other, 3, 1, __LINE__);
        MPI_File_close(&file);
    }
    report(WORLD);
    return MPI_Finalize();
}
