/* Callbacks in a process in which no memory may become executable, as under systemd's MemoryDenyWriteExecute. */
#include "check.h"
#include <sys/prctl.h>

enum { SET_MDWE = 65, REFUSE_EXEC_GAIN = 1 };
static int handled;

static void add(void *in, void *inout, int *length, MPI_Datatype *type) { *(int *)inout += *(int *)in; }
static void note(MPI_Comm *comm, int *code, ...) { handled++; }

int main(void) {
    MPI_Errhandler handler;
    MPI_Op op;
    int one = 1, sum;
    /* Linux has it since 6.3. */
    if (prctl(SET_MDWE, REFUSE_EXEC_GAIN, 0, 0, 0)) puts("this kernel allows it in any case");
    MPI_Init(NULL, NULL);
    MPI_Op_create(add, 1, &op);
    MPI_Allreduce(&one, &sum, 1, MPI_INT, op, WORLD);
    MPI_Comm_create_errhandler(note, &handler), MPI_Comm_set_errhandler(WORLD, handler);
    MPI_Comm_call_errhandler(WORLD, MPI_ERR_IO);
    CHECK(sum == 2 && handled == 1);
    report(WORLD);
    return MPI_Finalize();
}
