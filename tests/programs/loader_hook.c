/* loader_hook MOMENT    writes a file in a process where UCX has made the call with which it installs its
 * hooks for GPU memory. That also takes over dlopen in every library.
 *
 *   before    the backend is not loaded yet
 *   loaded    it is loaded, and has opened no plugin
 *   after     it has started
 *   dlsym     likewise, and dlsym is taken over too */
#include "check.h"
#include <dlfcn.h>

static void hook(const char *symbol, void *value) {
    struct { const char *symbol; void *value, *rest[4]; } *patch = calloc(1, sizeof *patch);
    int (*modify)(void *) = dlsym(dlopen("libucm.so.0", RTLD_LAZY), "ucm_reloc_modify");
    patch->symbol = symbol, patch->value = value;
    CHECK(modify && !modify(patch));
}

int main(int argc, char **argv) {
    const int mode = MPI_MODE_CREATE | MPI_MODE_RDWR | MPI_MODE_DELETE_ON_CLOSE;
    const char *moment = argv[1], *gpu_call = "hsa_amd_memory_pool_allocate";
    MPI_File file;
    int rank;
    if (!strcmp(moment, "loaded")) MPI_Initialized(&rank);
    if (!strcmp(moment, "before") || !strcmp(moment, "loaded")) hook(gpu_call, abort);
    MPI_Init(NULL, NULL);
    if (!strcmp(moment, "after")) hook(gpu_call, abort);
    if (!strcmp(moment, "dlsym")) hook("dlsym", dlsym);
    /* UCX sets its hooks again after each dlopen. */
    CHECK(dlopen("libresolv.so.2", RTLD_LAZY));
    MPI_Comm_rank(WORLD, &rank);
    CHECK_EQUAL(MPI_File_open(WORLD, "hooked", mode, MPI_INFO_NULL, &file), MPI_SUCCESS);
    CHECK_EQUAL(MPI_File_write_at_all(file, rank * sizeof rank, &rank, 1, MPI_INT, MPI_STATUS_IGNORE), MPI_SUCCESS);
    MPI_File_close(&file);
    report(WORLD);
    return MPI_Finalize();
}
