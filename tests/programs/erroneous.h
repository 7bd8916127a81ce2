/* The frame of the program that tests/cases/erroneous.rs writes. Each call runs in a process of its
 * own, with fresh valid objects around the one argument that is wrong. */
#include "check.h"
#include <signal.h>
#include <sys/time.h>
#include <sys/wait.h>

static MPI_Comm comm;
static MPI_Datatype datatype;
static MPI_Errhandler errhandler;
static MPI_File file;
static MPI_Group group;
static MPI_Info info;
static MPI_Message message;
static MPI_Op op;
static MPI_Request request;
static MPI_Win win;
#if HAS_MPI(4, 0)
static MPI_Session session;
#endif
static _Alignas(16) char zeros[16][8192];
static void *volatile null;

static int callback(void) { return MPI_SUCCESS; }

static void prepare(void) {
    int provided, one = 1, zero = 0;
    void *memory;
    MPI_Init(NULL, NULL);
    MPI_T_init_thread(MPI_THREAD_SINGLE, &provided);
    MPI_Comm_set_errhandler(WORLD, MPI_ERRORS_RETURN);
    MPI_Comm_set_errhandler(MPI_COMM_SELF, MPI_ERRORS_RETURN);
    MPI_Cart_create(MPI_COMM_SELF, 1, &one, &zero, 0, &comm);
    MPI_Comm_group(comm, &group);
    MPI_Info_create(&info);
    MPI_Win_allocate(4096, 1, MPI_INFO_NULL, comm, &memory, &win);
    MPI_Win_set_errhandler(win, MPI_ERRORS_RETURN);
    MPI_Win_fence(0, win);
    MPI_File_open(comm, "file", MPI_MODE_CREATE | MPI_MODE_RDWR, MPI_INFO_NULL, &file);
    MPI_Send_init(NULL, 0, MPI_INT, MPI_PROC_NULL, 0, comm, &request);
    datatype = MPI_INT, errhandler = MPI_ERRORS_RETURN, message = MPI_MESSAGE_NO_PROC, op = MPI_SUM;
#if HAS_MPI(4, 0)
    MPI_Session_init(MPI_INFO_NULL, MPI_ERRORS_RETURN, &session);
#endif
}

#define FREED(kind, make, free) ({ kind made, kept; make; kept = made; free(&made); kept; })

static void attempt(const char *name, int (*call)(void)) {
    int status;
    if (fork() == 0) {
        for (int number = SIGILL; number <= SIGALRM; number++) signal(number, SIG_DFL);
        setitimer(ITIMER_REAL, &(struct itimerval){.it_value.tv_usec = 300000}, NULL);
        _exit(call() == MPI_SUCCESS ? 100 : 101);
    }
    wait(&status);
    const char *end = WIFSIGNALED(status) && WTERMSIG(status) == SIGALRM ? "blocks" : "crashes";
    if (WIFEXITED(status) && WEXITSTATUS(status) / 2 == 50) end = WEXITSTATUS(status) % 2 ? "fails" : "succeeds";
    printf("%s: %s\n", name, end);
    fflush(stdout);
}
