/* dynamic spawn [COMMAND] | connect    makes new intercommunicators in each way, on 2 ranks.
 * Each spawned process runs COMMAND. */
#define _GNU_SOURCE
#include "check.h"
#include <sys/socket.h>
#include <sys/un.h>

/* Both sides must have the same library and settings. */
static void compare(MPI_Comm other, int remote_size) {
    char ours[MPI_MAX_LIBRARY_VERSION_STRING + 100], theirs[sizeof ours];
    int rank, size;
    MPI_Comm both;
    MPI_Comm_remote_size(other, &size);
    CHECK_EQUAL(size, remote_size);
    MPI_Get_library_version(ours, &size);
    strcat(ours, getenv("ANYMPI_EXTENTS") ?: "");
    MPI_Intercomm_merge(other, 0, &both);
    MPI_Comm_rank(both, &rank);
    MPI_Bcast(rank ? theirs : strcpy(theirs, ours), sizeof ours, MPI_CHAR, 0, both);
    CHECK(!strcmp(ours, theirs));
    MPI_Comm_free(&both), MPI_Comm_disconnect(&other);
}

static void spawn(char *program, char *command) {
    char *arguments[] = {"spawned", "-n a=b", command, NULL}, *name = strrchr(program, '/') + 1;
    int code = -1;
    MPI_Comm children;
    MPI_Info hints[2] = {MPI_INFO_NULL};
    MPI_Comm_spawn(program, arguments, 1, MPI_INFO_NULL, 0, WORLD, &children, &code);
    CHECK_EQUAL(code, MPI_SUCCESS);
    compare(children, 1);

    MPI_Info_create(hints + 1);
    /* Hydra goes by the first, and Open MPI by the second. */
    const char *folder = strndupa(program, name - program);
    MPI_Info_set(hints[1], "path", folder), MPI_Info_set(hints[1], "wdir", folder);
    MPI_Comm_spawn_multiple(2, (char *[]){program, name}, (char **[]){arguments, arguments},
                            (int[]){1, 1}, hints, 1, WORLD, &children, MPI_ERRCODES_IGNORE);
    compare(children, 2);
    MPI_Info_free(hints + 1);
}

static void connect_by_name(int rank) {
    char port[MPI_MAX_PORT_NAME];
    MPI_Comm other;
    if (rank == 0) MPI_Open_port(MPI_INFO_NULL, port), MPI_Publish_name("service", MPI_INFO_NULL, port);
    MPI_Barrier(WORLD);
    if (rank == 0) MPI_Comm_accept(port, MPI_INFO_NULL, 0, MPI_COMM_SELF, &other);
    if (rank == 1) MPI_Lookup_name("service", MPI_INFO_NULL, port);
    if (rank == 1) MPI_Comm_connect(port, MPI_INFO_NULL, 0, MPI_COMM_SELF, &other);
    compare(other, 1);
    if (rank == 0) MPI_Unpublish_name("service", MPI_INFO_NULL, port), MPI_Close_port(port);
}

static void join(int rank) {
    struct sockaddr_un address = {AF_UNIX, "socket"};
    int end = socket(AF_UNIX, SOCK_STREAM, 0);
    MPI_Comm other;
    if (rank == 0) CHECK(!bind(end, (void *)&address, sizeof address) && !listen(end, 1));
    MPI_Barrier(WORLD);
    if (rank == 0) end = accept(end, NULL, NULL);
    if (rank == 1) CHECK(!connect(end, (void *)&address, sizeof address));
    MPI_Comm_join(end, &other);
    compare(other, 1);
}

int main(int argc, char **argv) {
    int rank;
    MPI_Comm parents;
    MPI_Init(NULL, NULL);
    MPI_Comm_rank(WORLD, &rank);
    if (!strcmp(argv[1], "spawned")) {
        CHECK(!strcmp(argv[2], "-n a=b") && (argc == 3 || !system(argv[3])));
        MPI_Comm_get_parent(&parents);
        compare(parents, 2);
        return MPI_Finalize();
    }
    if (!strcmp(argv[1], "spawn")) spawn(argv[0], argv[2]);
    else connect_by_name(rank), join(rank);
    report(WORLD);
    return MPI_Finalize();
}
