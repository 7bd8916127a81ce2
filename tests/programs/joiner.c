/* A module that uses the MPI that another part of the program has started. */
#include "check.h"

int main(void) {
    report(WORLD);
    return MPI_Finalize();
}
