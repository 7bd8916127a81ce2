/* extension [call]    imports an extension that no front has, and calls it only if it is told to */
#include "check.h"

#ifdef WEAK
#include <dlfcn.h>
#pragma weak MPIX_Comm_revoke
int is_extension_visible(void) { return MPIX_Comm_revoke || dlsym(RTLD_DEFAULT, "MPIX_Comm_revoke"); }

#elif defined PROVIDER
int MPIX_Comm_revoke(MPI_Comm comm) { return fputs("provided\n", stderr); }

#else
int is_extension_visible(void) __attribute__((weak));

int main(int argc, char **argv) {
    MPI_Comm comm;
    MPI_Init(NULL, NULL);
    MPI_Comm_dup(MPI_COMM_SELF, &comm);
    MPI_Comm_set_errhandler(comm, MPI_ERRORS_RETURN);
    if (is_extension_visible) CHECK(!is_extension_visible());
    if (argc > 1) MPIX_Comm_revoke(comm);
#ifdef NEWER
    if (argc > 2) MPI_Buffer_flush();
#endif
    report(WORLD);
    return MPI_Finalize();
}
#endif
