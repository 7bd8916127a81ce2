/* session_orders STEPS: s opens and uses a session, and e ends the latest. I and F are MPI_Init and MPI_Finalize.
 * What follows an x is done in an exit handler, and what follows a d in a destructor. */
#include "check.h"

static const char *steps = "";
static MPI_Session sessions[9];
static int open_count;

static void send_partitioned(MPI_Comm comm) {
    MPI_Request requests[2];
    int rank, size, got = -1;
    MPI_Comm_rank(comm, &rank), MPI_Comm_size(comm, &size);
    MPI_Precv_init(&got, 1, 1, MPI_INT, size - 1 - rank, 0, comm, MPI_INFO_NULL, requests);
    MPI_Psend_init(&rank, 1, 1, MPI_INT, size - 1 - rank, 0, comm, MPI_INFO_NULL, requests + 1);
    MPI_Startall(2, requests), MPI_Pready(0, requests[1]);
    for (int i = 0; i < 2; i++) MPI_Wait(requests + i, MPI_STATUS_IGNORE), MPI_Request_free(requests + i);
    CHECK_EQUAL(got, size - 1 - rank);
}

static void use(MPI_Session session) {
    MPI_Group group;
    MPI_Comm comm, copy;
    MPI_Group_from_session_pset(session, "mpi://WORLD", &group);
    MPI_Comm_create_from_group(group, "orders", MPI_INFO_NULL, MPI_ERRORS_ARE_FATAL, &comm);
    MPI_Comm_dup(comm, &copy);
    send_partitioned(copy), send_partitioned(comm);
    if (!strchr(steps, 's')) report(comm);
    MPI_Group_free(&group), MPI_Comm_free(&comm), MPI_Comm_free(&copy);
}

static void go_on(void) {
    for (char step; *steps && !strchr("xd", step = *steps++);) {
        if (step == 's') MPI_Session_init(MPI_INFO_NULL, MPI_ERRORS_ARE_FATAL, sessions + open_count), use(sessions[open_count++]);
        if (step == 'e') MPI_Session_finalize(sessions + --open_count);
        if (step == 'I') MPI_Init(NULL, NULL), MPI_Barrier(WORLD);
        if (step == 'F') MPI_Finalize();
    }
}

__attribute__((destructor)) static void at_the_very_end(void) { go_on(); }

int main(int argc, char **argv) {
    steps = argv[1];
    if (strchr(steps, 'x')) atexit(go_on);
    go_on();
}
