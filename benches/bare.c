/* The least that a layer can do if it is to translate error codes: call the library, and test the
 * result. This translates nothing else, and so shows what the call itself costs. */
#include <mpi.h>
#include <stdlib.h>

#define BARE(name, parameters, ...) \
    int MPI_##name parameters { \
        if (PMPI_##name(__VA_ARGS__)) abort(); \
        return MPI_SUCCESS; \
    }
#define MESSAGE int count, MPI_Datatype type, int peer, int tag, MPI_Comm comm

BARE(Send, (const void *data, MESSAGE), data, count, type, peer, tag, comm)
BARE(Recv, (void *data, MESSAGE, MPI_Status *status), data, count, type, peer, tag, comm, status)
BARE(Isend, (const void *data, MESSAGE, MPI_Request *made), data, count, type, peer, tag, comm, made)
BARE(Irecv, (void *data, MESSAGE, MPI_Request *made), data, count, type, peer, tag, comm, made)
BARE(Waitall, (int count, MPI_Request *requests, MPI_Status *statuses), count, requests, statuses)
BARE(Allreduce, (const void *in, void *out, int count, MPI_Datatype type, MPI_Op op, MPI_Comm comm),
     in, out, count, type, op, comm)
BARE(Testany, (int count, MPI_Request *requests, int *index, int *flag, MPI_Status *status),
     count, requests, index, flag, status)
BARE(Reduce_local, (const void *in, void *out, int count, MPI_Datatype type, MPI_Op op), in, out, count, type, op)
