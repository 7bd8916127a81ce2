/* To MPICH a name may start with a file system. To Open MPI it is all the file's. */
#include "check.h"

static void means(const char *name, const char *file_name) {
    MPI_File file;
    CHECK(!MPI_File_open(WORLD, name, MPI_MODE_CREATE | MPI_MODE_WRONLY, MPI_INFO_NULL, &file));
    MPI_File_close(&file);
    CHECK(!access(file_name, F_OK));
    MPI_Barrier(WORLD);
    MPI_File_delete(name, MPI_INFO_NULL);
    MPI_Barrier(WORLD);
    CHECK(access(file_name, F_OK));
}

int main(void) {
    MPI_Init(NULL, NULL);
#ifdef OPEN_MPI
    means("ufs:data", "ufs:data");
#else
    means("ufs:data", "data");
    means("ufs:ufs:more", "ufs:more");
#endif
    means("at 12:30", "at 12:30");
    means("./nfs:other", "nfs:other");
    report(WORLD);
    return MPI_Finalize();
}
