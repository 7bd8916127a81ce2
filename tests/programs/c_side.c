/* The C half of bindings.F90 and sections.F90. */
#include "check.h"

void c_side(MPI_Fint *integer, int *keyval, MPI_Fint *pending, MPI_Fint *status, MPI_Fint *ignore) {
    MPI_Comm comm = MPI_Comm_f2c(*integer);
    MPI_Request request = MPI_Request_f2c(*pending);
    MPI_Status own;
    MPI_Aint *value;
    int rank, flag, number = 77;
    MPI_Comm_get_attr(comm, *keyval, &value, &flag);
    CHECK(flag && *value == 55);
    MPI_Comm_set_attr(comm, *keyval, (void *)66);
    MPI_Comm_rank(comm, &rank);
    MPI_Send(&number, 1, MPI_INT, rank, 8, comm);
    MPI_Wait(&request, &own);
    *pending = MPI_Request_c2f(request);
    MPI_Status_c2f(&own, status);
#if defined OPEN_MPI || defined ANYMPI_MPI_H
    CHECK(ignore == MPI_F_STATUSES_IGNORE);
#else
    CHECK(ignore == MPI_F_STATUSES_IGNORE || ignore == (MPI_Fint *)MPI_F08_STATUSES_IGNORE);
#endif
}

void c_report(void) { report(WORLD); }

void mpi_send_f08ts_(long *, int *, int *, int *, int *, int *, int *) __attribute__((weak));

void send_with_unknown_descriptor(int *datatype, int *comm, int *code) {
    mpi_send_f08ts_((long[8]){64, 35, 1, 26, 4}, &(int){1}, datatype, &(int){0}, &(int){0}, comm, code);
}
