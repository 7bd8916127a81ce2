/* plugins FILE...: starts MPI in C, and then runs `plugin` of each Fortran library, as an interpreter would. */
#include "check.h"
#include <dlfcn.h>

int main(int argc, char **argv) {
    MPI_Init(NULL, NULL);
    for (int index = 1; index < argc; index++) {
        void *library = dlopen(argv[index], RTLD_NOW | RTLD_LOCAL);
        CHECK(library && ((int (*)(void))dlsym(library, "plugin"))() == 0);
    }
    report(WORLD);
    return MPI_Finalize();
}
