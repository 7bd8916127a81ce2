/* The frame of the program that tests/cases/gpus.rs writes, which gives each function buffers from memory.h.
 * A peer's side of each message is made with the functions that come first in the standard. */
#include "check.h"
#include "suite/memory.h"

#define COUNT 4
#define PAIR(type, first, second) ((type[]){first, second})

static int *out, *in, *other, rank, peer;
static MPI_Comm ring;
static MPI_File file;
static MPI_Message message;
static MPI_Request request, partner = MPI_REQUEST_NULL;
static MPI_Win window;
static _Alignas(16) char place[256];

static void prepare(void) {
    static char room[1 << 16];
    MPI_Init(NULL, NULL);
    MPI_Comm_rank(WORLD, &rank);
    peer = 1 - rank;
    MPI_Cart_create(WORLD, 1, &(int){2}, &(int){1}, 0, &ring);
    MPI_Buffer_attach(room, sizeof room);
    out = new_buffer(1024, 0), in = new_buffer(1024, 0), other = new_buffer(1024, 0);
    MPI_Win_allocate(1024, 4, MPI_INFO_NULL, WORLD, &(void *){0}, &window);
    MPI_Win_lock_all(0, window);
    MPI_File_open(WORLD, "data", MPI_MODE_CREATE | MPI_MODE_RDWR, MPI_INFO_NULL, &file);
    /* Through these views the library copies the data. The kernel would refuse the buffer itself, with no fault. */
    MPI_Datatype gapped;
    MPI_Type_vector(2, 1, 2, MPI_INT, &gapped);
    MPI_Type_commit(&gapped);
    MPI_File_set_size(file, 1 << 16);
    char version[MPI_MAX_LIBRARY_VERSION_STRING];
    MPI_Get_library_version(version, &(int){0});
    if (strstr(version, "Open MPI")) MPI_File_set_view(file, 0, MPI_INT, MPI_INT, "external32", MPI_INFO_NULL);
    else MPI_File_set_view(file, 0, MPI_INT, gapped, "native", MPI_INFO_NULL);
}

static void begin(const char *name) {
    if (rank == 0) printf("case %s\n", name), fflush(stdout);
    memset(place, 0, sizeof place);
    request = MPI_REQUEST_NULL;
}

static void expect_message(void) {
    MPI_Irecv(other, COUNT, MPI_INT, peer, 0, ring, &partner);
    MPI_Barrier(WORLD);
}

static void offer_message(void) { MPI_Isend(other, COUNT, MPI_INT, peer, 0, ring, &partner); }

static void end(int is_persistent) {
    if (is_persistent) MPI_Start(&request);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    if (is_persistent) MPI_Request_free(&request);
    MPI_Wait(&partner, MPI_STATUS_IGNORE);
    MPI_Win_flush_all(window);
    MPI_Barrier(WORLD);
}

static int finish(void) {
    MPI_Win_unlock_all(window);
    MPI_Win_free(&window), MPI_File_close(&file);
    report(WORLD);
    return MPI_Finalize();
}
