/* Calls an extension of MPICH's, which no front has. */
#include "check.h"

int main(void) {
    MPI_Init(NULL, NULL);
    MPIX_Comm_revoke(MPI_COMM_SELF);
    report(WORLD);
    return MPI_Finalize();
}
