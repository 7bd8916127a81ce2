/* The cases of this folder make one program, which runs on 2 ranks. */
#ifndef SUITE_H
#define SUITE_H

#include "../check.h"

extern int rank, peer;
/* A copy of the world that returns its errors. */
extern MPI_Comm lenient;

void add_case(const char *name, void (*run)(void));
/* Between the two ranks. */
MPI_Comm new_intercomm(void);

#define CASE(name)                                                                                 \
    static void name(void);                                                                        \
    __attribute__((constructor)) static void add_##name(void) { add_case(#name, name); }           \
    static void name(void)

/* An address that crashes whoever reads it, hidden from the compiler's warnings. */
extern void *volatile garbage;

#endif
