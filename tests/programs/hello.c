/* Init, a collective file write and finalize: all the places where a backend calls MPI by name.
 * Referring to `environ` is what breaks RTLD_DEEPBIND. */
#include "check.h"

extern char **environ;

int main(int argc, char **argv) {
    const int mode = MPI_MODE_CREATE | MPI_MODE_RDWR | MPI_MODE_DELETE_ON_CLOSE;
    MPI_File file;
    int rank, found = -1;
    CHECK(*environ);
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(WORLD, &rank);
    CHECK_EQUAL(MPI_File_open(WORLD, "greeting", mode, MPI_INFO_NULL, &file), MPI_SUCCESS);
    MPI_File_write_at_all(file, rank * sizeof rank, &rank, 1, MPI_INT, MPI_STATUS_IGNORE);
    MPI_File_read_at_all(file, rank * sizeof rank, &found, 1, MPI_INT, MPI_STATUS_IGNORE);
    CHECK_EQUAL(found, rank);
    MPI_File_close(&file);
    report(WORLD);
    return MPI_Finalize();
}
