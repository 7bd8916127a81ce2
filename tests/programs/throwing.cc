// An error handler that throws, out of the backend's calls and out of fill-ins. MPI must go on working.
#define OMPI_SKIP_MPICXX
#define MPICH_SKIP_MPICXX
#include "check.h"

static void raise(MPI_Comm *, int *code, ...) { throw *code; }

template <class Call> static void throws(int wanted, Call call) {
    try {
        call();
    } catch (int code) {
        return CHECK_CLASS(code, wanted);
    }
    CHECK(!"it has thrown");
}

int main() {
    static char spare[1000];
    MPI_Comm comm;
    MPI_Errhandler handler;
    MPI_Request request;
    int pair[2] = {1, 2}, got, peer;
    MPI_Init(nullptr, nullptr);
    MPI_Comm_dup(WORLD, &comm), MPI_Comm_rank(comm, &peer), peer = 1 - peer;
    MPI_Comm_create_errhandler(raise, &handler), MPI_Comm_set_errhandler(comm, handler);
    // MPICH 4.0 raises the errors of requests here.
    MPI_Comm_set_errhandler(WORLD, handler);
    MPI_Buffer_attach(spare, sizeof spare);
    for (int round = 0; round < 2; round++) {
        throws(MPI_ERR_RANK, [&] { MPI_Bsend(pair, 1, MPI_INT, 99, 0, comm); });
        MPI_Buffer_flush();
    }
    MPI_Isendrecv(pair, 2, MPI_INT, peer, 0, &got, 1, MPI_INT, peer, 0, comm, &request);
    throws(MPI_ERR_TRUNCATE, [&] { MPI_Wait(&request, MPI_STATUS_IGNORE); });
    MPI_Bsend(pair + 1, 1, MPI_INT, peer, 0, comm);
    MPI_Isendrecv(pair, 1, MPI_INT, MPI_PROC_NULL, 0, &got, 1, MPI_INT, peer, 0, comm, &request);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    CHECK_EQUAL(got, 2);
    report(WORLD);
    return MPI_Finalize();
}
