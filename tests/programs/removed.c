/* The functions and markers that MPI 3.0 removed, as an old binary imports them. */
#define OMPI_OMIT_MPI1_COMPAT_DECLS 0
#define OMPI_WANT_MPI_INTERFACE_WARNING 0
#include "check.h"

int main(void) {
    MPI_Aint places[3] = {-4, 0, 12}, lower, upper, extent, address;
    MPI_Datatype members[3] = {MPI_LB, MPI_INT, MPI_UB}, spaced;
    MPI_Errhandler handler;
    int lengths[3] = {1, 1, 1}, data[9] = {0}, rank;
    MPI_Init(NULL, NULL);
    MPI_Comm_rank(WORLD, &rank);
    MPI_Errhandler_set(WORLD, MPI_ERRORS_RETURN), MPI_Errhandler_get(WORLD, &handler);
    MPI_Address(data, &address);
    CHECK(handler == MPI_ERRORS_RETURN && address == (MPI_Aint)data);
    MPI_Type_struct(3, lengths, places, members, &spaced);
    MPI_Type_lb(spaced, &lower), MPI_Type_ub(spaced, &upper), MPI_Type_extent(spaced, &extent);
    CHECK(lower == -4 && upper == 12 && extent == 16);
    MPI_Type_commit(&spaced);
    for (int i = 0; i < 9 && rank == 0; i++) data[i] = 1 + i;
    MPI_Bcast(data, 2, spaced, 0, WORLD);
    CHECK(data[0] == 1 && data[4] == 5 && data[1] == 2 * !rank);
    report(WORLD);
    return MPI_Finalize();
}
