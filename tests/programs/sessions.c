/* sessions [world] [handler]
 * Sessions alone and one after another, or around the world model, or with a handler made first. */
#include "check.h"

static MPI_Errhandler handler;
static int handled;

static void note(MPI_Session *session, int *code, ...) { handled = *code; }

static MPI_Comm open_world(MPI_Session *session) {
    MPI_Group group;
    MPI_Comm comm;
    int sets, size, sum;
    MPI_Session_init(MPI_INFO_NULL, handler, session);
    MPI_Session_get_num_psets(*session, MPI_INFO_NULL, &sets);
    MPI_Group_from_session_pset(*session, "mpi://WORLD", &group);
    MPI_Comm_create_from_group(group, "org.anympi.test", MPI_INFO_NULL, MPI_ERRORS_ARE_FATAL, &comm);
    MPI_Group_free(&group);
    MPI_Comm_size(comm, &size);
    MPI_Allreduce(&size, &sum, 1, MPI_INT, MPI_SUM, comm);
    CHECK(sets >= 2 && sum == size * size);
    return comm;
}

int main(int argc, char **argv) {
    MPI_Session first, second;
    int initialized;
    handler = MPI_ERRORS_ARE_FATAL;
    if (!strcmp(argv[argc - 1], "handler")) MPI_Session_create_errhandler(note, &handler);
    MPI_Comm comm = open_world(&first), other;
    MPI_Initialized(&initialized);
    CHECK(!initialized);
    if (argc > 1 && !strcmp(argv[1], "world")) {
        MPI_Init(&argc, &argv);
        MPI_Barrier(WORLD);
        MPI_Finalize();
    }
    other = open_world(&second);
    if (handler != MPI_ERRORS_ARE_FATAL) {
        MPI_Session_call_errhandler(first, MPI_ERR_QUOTA);
        CHECK_CLASS(handled, MPI_ERR_QUOTA);
        MPI_Errhandler_free(&handler);
    }
    MPI_Comm_free(&comm);
    MPI_Session_finalize(&first);
    CHECK(first == MPI_SESSION_NULL);
    report(other);
    MPI_Comm_free(&other);
    return MPI_Session_finalize(&second);
}
