/* process WHAT [ARGUMENT...]    does the things that concern the process more than MPI */
#include "check.h"
#include <signal.h>
#include <sys/wait.h>

static void check_no_page_is_writable_code(void) {
    char line[1000];
    FILE *maps = fopen("/proc/self/maps", "r");
    while (fgets(line, sizeof line, maps)) CHECK(!strstr(line, " rwx"));
    fclose(maps);
}

static void ignore(void *in, void *inout, int *length, MPI_Datatype *type) {}

int main(int argc, char **argv) {
    const char *what = argv[1];
    char line[100];
    int rank, status;
    MPI_Init(NULL, NULL);
    MPI_Comm_rank(WORLD, &rank);
    if (!strcmp(what, "echo") && rank == 0) {
        for (int i = 2; i < argc; i++) printf("[%s]", argv[i]);
        while (fgets(line, sizeof line, stdin)) fputs(line, stdout);
    }
    if (!strcmp(what, "system") && rank == 0) {
        CHECK_EQUAL(system(argv[2]), 0);
        if (fork() == 0) _exit(3);
        CHECK(wait(&status) > 0 && WEXITSTATUS(status) == 3);
    }
    if (!strcmp(what, "hosts")) {
        char names[2][MPI_MAX_PROCESSOR_NAME];
        MPI_Get_processor_name(names[rank], &status);
        MPI_Allgather(MPI_IN_PLACE, 0, MPI_CHAR, names, sizeof *names, MPI_CHAR, WORLD);
        CHECK(strcmp(names[0], names[1]));
    }
    if (!strcmp(what, "pages")) {
        MPI_Op op;
        MPI_Op_create(ignore, 1, &op);
        check_no_page_is_writable_code();
    }
    if (!strcmp(what, "spawn")) {
        MPI_Comm children;
        MPI_Comm_spawn(argv[0], (char *[]){"spawned", NULL}, 1, MPI_INFO_NULL, 0, WORLD, &children, MPI_ERRCODES_IGNORE);
        char version[MPI_MAX_LIBRARY_VERSION_STRING];
        MPI_Bcast(version, sizeof version, MPI_CHAR, 0, children);
        CHECK(strstr(version, "anympi"));
        MPI_Comm_disconnect(&children);
    }
    if (!strcmp(what, "spawned")) {
        MPI_Comm parents;
        char version[MPI_MAX_LIBRARY_VERSION_STRING] = "";
        MPI_Comm_get_parent(&parents);
        MPI_Get_library_version(version, &status);
        MPI_Bcast(version, sizeof version, MPI_CHAR, MPI_ROOT, parents);
        MPI_Comm_disconnect(&parents);
        return MPI_Finalize();
    }
    if (!strcmp(what, "abort") && rank == 1) MPI_Abort(WORLD, 42);
    if (!strcmp(what, "signal")) raise(SIGUSR2);
    report(WORLD);
    MPI_Finalize();
    return strcmp(what, "exit") ? 0 : 7;
}
