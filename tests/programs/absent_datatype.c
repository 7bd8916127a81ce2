/* absent_datatype FUNCTION: sends a datatype that the backend lacks, while errors are fatal. */
#include "check.h"

int main(int argc, char **argv) {
    char data[16] = "";
    MPI_Request request;
    MPI_Init(NULL, NULL);
    if (!strcmp(argv[1], "MPI_Send")) MPI_Send(data, 1, MPI_LOGICAL16, MPI_PROC_NULL, 0, WORLD);
    else MPI_Isend(data, 1, MPI_LOGICAL16, MPI_PROC_NULL, 0, WORLD, &request);
    report(WORLD);
    return MPI_Finalize();
}
