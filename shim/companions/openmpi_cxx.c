/* libmpi_cxx.so.40. Open MPI's mpi.h makes every C++ program import these, but only the C++ bindings,
 * which MPI 3.0 removed, ever call them. */
#include <stdio.h>
#include <stdlib.h>

#define REFUSE(name, symbol)                                                                       \
    void name(void) __asm__(symbol);                                                               \
    void name(void) {                                                                              \
        fputs("anympi: the program uses MPI's C++ bindings (" symbol "), which anympi does not "   \
              "translate\n",                                                                       \
              stderr);                                                                             \
        abort();                                                                                   \
    }

REFUSE(construct_base_comm, "_ZN3MPI4CommC2Ev")
REFUSE(free_datatype, "_ZN3MPI8Datatype4FreeEv")
REFUSE(free_window, "_ZN3MPI3Win4FreeEv")
REFUSE(intercept_operation, "ompi_mpi_cxx_op_intercept")
REFUSE(set_operation_callback, "ompi_op_set_cxx_callback")
