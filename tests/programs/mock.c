/* Libraries that cannot be installed, chosen with -D. */
#include <string.h>

#if defined NOT_MPI
int unrelated;

#elif defined UNKNOWN_ABI || defined DRAFT_ABI || defined CRASHING
int MPI_Init(void) { return 0; }
int PMPI_Init(void) { return 0; }
int MPI_Get_library_version(char *text, int *length) {
    const char *volatile version = "MPICH Version: 4.3.0";
    return *length = strlen(strcpy(text, version)), 0;
}
#ifndef UNKNOWN_ABI
int MPI_Abi_get_version(int *major, int *minor) { return *major = 1, *minor = 0; }
#endif
#ifdef CRASHING
__attribute__((constructor)) static void crash(void) { __builtin_trap(); }
#endif

#elif defined TRANSPORT
const char mock_gpu_transport = 1;

#elif defined CRAY
/* Cray MPICH is a real MPICH under another soname that needs its GPU transport to be loaded first. */
extern const char mock_gpu_transport;
const char MPIR_Dup_fn = 0;
const char *const mock_gpu_user = &mock_gpu_transport;
int MPI_Get_library_version(char *text, int *length) {
    return *length = strlen(strcpy(text, "MPI VERSION    : CRAY MPICH version 8.1.25 (ANL base 4.0.2)")), 0;
}
#endif
