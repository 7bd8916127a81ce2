/* The frame of the program that tests/cases/erroneous.rs writes. Each call runs in a process of its
 * own, with fresh valid objects around the one argument that is wrong. With FATAL the handlers stay as they are, and with
 * COUNTS a call that succeeds twice gives its instructions within the front, and outside it. */
#define _GNU_SOURCE
#include "check.h"
#include <signal.h>
#include <sys/mman.h>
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

static void prepare_what_returns_errors(void) {
    MPI_File_open(comm, "file", MPI_MODE_CREATE | MPI_MODE_RDWR, MPI_INFO_NULL, &file);
#if HAS_MPI(4, 0) && !defined FATAL
    MPI_Session_init(MPI_INFO_NULL, MPI_ERRORS_RETURN, &session);
#endif
}

static volatile long *instructions;

static void prepare(void) {
    int provided, one = 1, zero = 0;
    void *memory;
    instructions = mmap(NULL, 2 * sizeof(long), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    MPI_Init(NULL, NULL);
    MPI_T_init_thread(MPI_THREAD_SINGLE, &provided);
    datatype = MPI_INT, errhandler = MPI_ERRORS_ARE_FATAL, message = MPI_MESSAGE_NO_PROC, op = MPI_SUM;
#ifndef FATAL
    errhandler = MPI_ERRORS_RETURN;
    MPI_Comm_set_errhandler(WORLD, errhandler);
    MPI_Comm_set_errhandler(MPI_COMM_SELF, errhandler);
#endif
    MPI_Cart_create(MPI_COMM_SELF, 1, &one, &zero, 0, &comm);
    MPI_Comm_group(comm, &group);
    MPI_Info_create(&info);
    MPI_Win_allocate(4096, 1, MPI_INFO_NULL, comm, &memory, &win);
    MPI_Win_set_errhandler(win, errhandler);
    MPI_Win_fence(0, win);
    MPI_Send_init(NULL, 0, MPI_INT, MPI_PROC_NULL, 0, comm, &request);
#ifndef FATAL
    prepare_what_returns_errors();
#endif
}

#ifdef COUNTS
static unsigned long front_start, front_end;

static void count(int signal, siginfo_t *info, void *context) {
    unsigned long place = ((ucontext_t *)context)->uc_mcontext.gregs[REG_RIP];
    instructions[place >= front_start && place < front_end]++;
    /* Past this, the front's share is small or the function has a reason. */
    if (instructions[0] > 2000) _exit(100);
}

static void find_front(void) {
    char line[4096];
    for (FILE *maps = fopen("/proc/self/maps", "r"); fgets(line, sizeof line, maps);)
        if (strstr(line, "r-xp") && strstr(line, "/lib/anympi/") && (strstr(line, "/libmpi.so") || strstr(line, "/libmpi_abi.so")))
            sscanf(line, "%lx-%lx", &front_start, &front_end);
}

/* The processor traps after each instruction while this flag is set. */
#define FLAGS(change) __asm__ volatile("lea -128(%%rsp), %%rsp; pushfq; " change ", (%%rsp); popfq; lea 128(%%rsp), %%rsp" ::: "memory", "cc")

static int counted(const char *name, int (*call)(void)) {
    if (strstr(name, "MPI_File_")) prepare_what_returns_errors();
    if (call() || call()) return 1;
    setitimer(ITIMER_REAL, &(struct itimerval){.it_value.tv_sec = 20}, NULL);
    find_front();
    sigaction(SIGTRAP, &(struct sigaction){.sa_sigaction = count, .sa_flags = SA_SIGINFO}, NULL);
    FLAGS("orq $256");
    int code = call();
    FLAGS("andq $-257");
    return code;
}
#else
#define counted(name, call) call()
#endif

#define FREED(kind, make, free) ({ kind made, kept; make; kept = made; free(&made); kept; })

static void attempt(const char *name, int (*call)(void)) {
    int status;
    instructions[0] = instructions[1] = 0;
    if (fork() == 0) {
        for (int number = SIGILL; number <= SIGALRM; number++) signal(number, SIG_DFL);
        setitimer(ITIMER_REAL, &(struct itimerval){.it_value.tv_usec = 300000}, NULL);
        _exit(counted(name, call) == MPI_SUCCESS ? 100 : 101);
    }
    wait(&status);
    const char *end = WIFSIGNALED(status) && WTERMSIG(status) == SIGALRM ? "blocks" : "crashes";
    if (WIFEXITED(status) && WEXITSTATUS(status) / 2 == 50) end = WEXITSTATUS(status) % 2 ? "fails" : "succeeds";
    if (*instructions && *end == 's') printf("%s: %ld %ld\n", name, instructions[1], instructions[0]);
    else printf("%s: %s\n", name, end);
    fflush(stdout);
}
