/* suite [NAME...]    runs the named cases, or all but those named with a minus in front */
#include "suite.h"

int rank, peer;
MPI_Comm lenient;
void *volatile garbage = (void *)0x5550;

static struct {
    const char *name;
    void (*run)(void);
} cases[256];
static int case_count;

void add_case(const char *name, void (*run)(void)) {
    CHECK(case_count < LENGTH(cases));
    cases[case_count].name = name;
    cases[case_count++].run = run;
}

MPI_Comm new_intercomm(void) {
    MPI_Comm inter;
    MPI_Intercomm_create(MPI_COMM_SELF, 0, WORLD, peer, 77, &inter);
    return inter;
}

static int is_wanted(const char *name, int argc, char **argv) {
    for (int i = 1; i < argc; i++)
        if (!strcmp(argv[i] + (argv[i][0] == '-'), name)) return argv[i][0] != '-';
    return argc == 1 || argv[1][0] == '-';
}

int main(int argc, char **argv) {
    int size, provided;
    MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &provided);
    CHECK(provided >= MPI_THREAD_FUNNELED && provided <= MPI_THREAD_MULTIPLE);
    MPI_Comm_rank(WORLD, &rank);
    MPI_Comm_size(WORLD, &size);
    CHECK_EQUAL(size, 2);
    peer = 1 - rank;
    MPI_Comm_dup(WORLD, &lenient);
    MPI_Comm_set_errhandler(lenient, MPI_ERRORS_RETURN);
    for (int i = 0; i < case_count; i++) {
        if (!is_wanted(cases[i].name, argc, argv)) continue;
        if (rank == 0) printf("case %s\n", cases[i].name), fflush(stdout);
        /* The name must be out before another rank can end the job. */
        MPI_Barrier(WORLD);
        cases[i].run();
        MPI_Barrier(WORLD);
    }
    MPI_Comm_free(&lenient);
    report(WORLD);
    return MPI_Finalize();
}
