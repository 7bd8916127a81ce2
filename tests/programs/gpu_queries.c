/* Prints each answer about GPUs that a program can get. It asks for all kinds of memory. */
#include "check.h"
#ifndef MPICH
#include <mpi-ext.h>
#endif

#define KINDS "mpi_memory_alloc_kinds"

static int rank;

static void show(const char *object, MPI_Info info) {
    char value[256] = "";
    MPI_Info_get(info, KINDS, sizeof value - 1, value, &(int){0});
    MPI_Info_free(&info);
    if (rank == 0) printf("%s %s\n", object, value);
}

int main(void) {
    const int mode = MPI_MODE_CREATE | MPI_MODE_RDWR | MPI_MODE_DELETE_ON_CLOSE;
    MPI_Session session;
    MPI_Info request, used;
    MPI_Comm comm;
    MPI_File file;
    MPI_Win window;
    MPI_Init(NULL, NULL);
    MPI_Comm_rank(WORLD, &rank);
    if (rank == 0) {
#ifdef MPIX_CUDA_AWARE_SUPPORT
        printf("cuda %d rocm %d\n", MPIX_Query_cuda_support(), MPIX_Query_rocm_support());
#endif
#ifdef MPIX_GPU_SUPPORT_HIP
        printf("hip %d ze %d\nby number", MPIX_Query_hip_support(), MPIX_Query_ze_support());
        for (int kind = 0, answer; kind < 4; kind++) {
            CHECK_EQUAL(MPIX_GPU_query_support(kind, &answer), MPI_SUCCESS);
            printf(" %d%s", answer, kind < 3 ? "" : "\n");
        }
        CHECK_CLASS(MPIX_GPU_query_support(4, &(int){0}), MPI_ERR_ARG);
#endif
    }
    MPI_Info_create(&request);
    MPI_Info_set(request, KINDS, "cuda:device,rocm:device,level_zero,imagined");
    MPI_Comm_dup_with_info(WORLD, request, &comm);
    MPI_Comm_set_info(comm, request);
    MPI_Comm_get_info(comm, &used), show("communicator", used);
    MPI_Win_allocate(8, 1, request, WORLD, &(void *){0}, &window);
    MPI_Win_get_info(window, &used), show("window", used);
    MPI_File_open(WORLD, "kinds", mode, request, &file);
    MPI_File_get_info(file, &used), show("file", used);
    MPI_Session_init(request, MPI_ERRORS_ARE_FATAL, &session);
    MPI_Session_get_info(session, &used), show("session", used);
    MPI_Session_finalize(&session);
    MPI_File_close(&file), MPI_Win_free(&window), MPI_Comm_free(&comm), MPI_Info_free(&request);
    report(WORLD);
    return MPI_Finalize();
}
