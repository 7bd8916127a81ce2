/* Uses constants that Open MPI gained in release 6.0, under the numbers that it gave them. */
#include "check.h"

#ifdef OPEN_MPI
#define MPI_BUFFER_AUTOMATIC ((void *)4)
#define MPI_COMM_TYPE_RESOURCE_GUIDED 14
#define MPI_ERR_ERRHANDLER 80
#endif

int main(int argc, char **argv) {
    MPI_Comm part;
    MPI_Info shared;
    int size;
    MPI_Init(NULL, NULL);
    MPI_Comm_set_errhandler(MPI_COMM_SELF, MPI_ERRORS_RETURN);
    MPI_Buffer_attach(MPI_BUFFER_AUTOMATIC, 0);
    MPI_Info_create(&shared);
    MPI_Info_set(shared, "mpi_hw_resource_type", "mpi_shared_memory");
    MPI_Comm_split_type(WORLD, MPI_COMM_TYPE_RESOURCE_GUIDED, 0, shared, &part);
    MPI_Comm_size(part, &size);
    CHECK_EQUAL(size, 2);
    if (argc > 1) {
        /* The mock answers so. */
        CHECK_CLASS(MPI_Barrier(MPI_COMM_SELF), MPI_ERR_ERRHANDLER);
    } else {
        static int values[10000];
        MPI_Bsend(values, LENGTH(values), MPI_INT, 0, 0, MPI_COMM_SELF);
        CHECK_EQUAL(MPI_Recv(values, LENGTH(values), MPI_INT, 0, 0, MPI_COMM_SELF, MPI_STATUS_IGNORE), MPI_SUCCESS);
    }
    report(WORLD);
    return MPI_Finalize();
}
