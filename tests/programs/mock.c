/* Libraries that cannot be installed, chosen with -D. */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define NEXT(name) ((int (*)())dlsym(RTLD_NEXT, #name))
#define VERSION(words)                                                                             \
    int MPI_Get_library_version(char *text, int *length) {                                         \
        const char *volatile version = words;                                                      \
        return *length = strlen(strcpy(text, version)), 0;                                         \
    }
#ifndef TRANSPORT_KIND
#define TRANSPORT_KIND "cuda"
#endif

#if defined NOT_MPI
int unrelated;

#elif defined UNKNOWN_ABI || defined DRAFT_ABI || defined CRASHING
int MPI_Init(void) { return 0; }
int PMPI_Init(void) { return 0; }
VERSION("MPICH Version: 4.3.0")
#ifndef UNKNOWN_ABI
int MPI_Abi_get_version(int *major, int *minor) { return *major = 1, *minor = 0; }
#endif
#ifdef CRASHING
__attribute__((constructor)) static void crash(void) { __builtin_trap(); }
#endif

#elif defined TRANSPORT
const char *mpix_gtl_kind(void) { return TRANSPORT_KIND; }

/* The rest stand in front of a real library, which they link. */
#elif defined CRAY
/* With GPU support on, init needs the transport. There is one query, which ends the job on a kind that it
 * does not know. */
int MPIR_Dup_fn(void) { return 0; }
int PMPI_Init(int *count, char ***arguments) { return NEXT(PMPI_Init)(count, arguments); }
VERSION("MPI VERSION    : CRAY MPICH version 8.1.25 (ANL base 4.0.2)")

static const char *transport = "";

int MPI_Init(int *count, char ***arguments) {
    const char *(*kind)(void) = dlsym(RTLD_DEFAULT, "mpix_gtl_kind"), *asked = getenv("MPICH_GPU_SUPPORT_ENABLED");
    if (asked && *asked == '1') transport = kind ? kind() : (abort(), "");
    return PMPI_Init(count, arguments);
}

int MPIX_GPU_query_support(int kind, int *answer) {
    if (kind > 2) abort();
    return *answer = !strcmp(transport, (const char *[]){"cuda", "ze", "hsa"}[kind]), 0;
}

#elif defined INTEL_GPU
int MPIR_Dup_fn(void) { return 0; }
VERSION("Intel(R) MPI Library 2021.19 for Linux* OS")
int MPIX_Query_ze_support(void) { return 1; }
/* Its answer for Level Zero differs, to show which was asked. */
int MPIX_GPU_query_support(int kind, int *answer) {
    if (kind == 2) abort();
    return *answer = kind == 3, 0;
}

#elif defined PMIX_ONLY
/* Ubuntu 24.04's MPICH takes no notice of Hydra. */
int MPIR_Dup_fn(void) { return 0; }
VERSION("MPICH Version: 4.2.0")
int PMIx_Init(void) { return -1; }
int MPI_Init(int *count, char ***arguments) { return unsetenv("PMI_FD"), NEXT(MPI_Init)(count, arguments); }

#elif defined SLURM_PMI
/* An MPICH that is linked to Slurm's PMI-1 library takes no notice of PMIx. Hydra carries the job here. */
int MPIR_Dup_fn(void) { return 0; }
VERSION("MPICH Version: 5.0.2")
int PMI_Init(void) { return -1; }
int MPI_Init(int *count, char ***arguments) {
    setenv("PMI_FD", getenv("HYDRAS_FD"), 1);
    return NEXT(MPI_Init)(count, arguments);
}

#elif defined OPEN_MPI_6
/* The handles are in libopen_mpi. It prints the constants that it gets and that Open MPI 5 lacks. */
extern char ompi_mpi_comm_world[];
const void *const uses_a_handle = ompi_mpi_comm_world;
int OMPI_C_MPI_COMM_DUP_FN(void) { return 0; }
int PMPI_Init(int *count, char ***arguments) { return NEXT(PMPI_Init)(count, arguments); }
VERSION("Open MPI v6.0.0, package: a mock")
int MPI_Abi_get_version(int *major, int *minor) { return *major = *minor = -1, 0; }
int MPI_Get_hw_resource_info(void) { return 16; }
int MPI_Buffer_flush(void) { return 0; }
int MPI_Buffer_attach_c(void *buffer) { return fprintf(stderr, "buffer %p\n", buffer), 0; }
int MPI_Comm_split_type(void *comm, int type, int key, void *info, void **made) {
    fprintf(stderr, "split %d\n", type);
    return NEXT(MPI_Comm_split_type)(comm, 0, key, info, made);
}
int MPI_Barrier(void *comm) { return comm == ompi_mpi_comm_world ? NEXT(MPI_Barrier)(comm) : 80; }
#endif
