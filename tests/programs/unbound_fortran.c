/* A program that expects Fortran's names in the C library, and with -DLIBRARY such a library to link it to. */
#include <stdio.h>

void mpi_init_(int *code);

#ifdef LIBRARY
void mpi_init_(int *code) { *code = 0; }
#else
int main(void) {
    int code;
    puts("ran on");
    fflush(stdout);
    mpi_init_(&code);
    return code;
}
#endif
