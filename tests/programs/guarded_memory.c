/* A stand-in for CUDA's driver, as suite/memory.c uses it, whose memory only the backend may touch.
 *
 * The memory is closed. At a fault, the stack tells who has come to it. For the backend it is opened, and the
 * return address of the backend's outermost call is replaced by one that closes it again. */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <unistd.h>
#include <unwind.h>

enum { BYTES = 64 << 20 };
static char *arena;
static size_t used;
static int live, faults;
__attribute__((used)) static void *true_return;

static void set_open(int is_open) { mprotect(arena, BYTES, is_open ? PROT_READ | PROT_WRITE : PROT_NONE); }
__attribute__((used)) static void close_arena(void) { set_open(0); }

void close_and_return(void);
__asm__(".text; .local close_and_return; close_and_return:"
        "push %rax; push %rdx; call close_arena; pop %rdx; pop %rax; jmp *true_return(%rip)");

static void refuse(const char *what, const char *who) {
    dprintf(2, "guarded memory: %s %s\n", what, who);
    _exit(1);
}

static _Unwind_Reason_Code visit(struct _Unwind_Context *frame, void *is_in_backend) {
    void *place = (void *)_Unwind_GetIP(frame);
    Dl_info owner, program;
    if (!dladdr(place, &owner)) return _URC_NO_REASON;
    dladdr((void *)getauxval(AT_ENTRY), &program);
    /* These act for their callers. */
    const char *helpers[] = {"/libc.so", "/libcuda.so", "/libgfortran.so"};
    for (int i = 0; i < 3; i++)
        if (strstr(owner.dli_fname, helpers[i])) return _URC_NO_REASON;
    if (!strstr(owner.dli_fname, "/lib/anympi/") && owner.dli_fbase != program.dli_fbase)
        return *(int *)is_in_backend = 1, _URC_NO_REASON;
    if (!*(int *)is_in_backend) refuse("touched by", owner.dli_fname);
    void **slot = (void **)_Unwind_GetCFA(frame) - 1;
    if (*slot != place) refuse("no return address in", owner.dli_fname);
    true_return = place, *slot = close_and_return;
    *(int *)is_in_backend = 2;
    return _URC_END_OF_STACK;
}

static void on_fault(int number, siginfo_t *fault, void *context) {
    int is_in_backend = 0;
    if ((size_t)((char *)fault->si_addr - arena) >= BYTES) return (void)signal(SIGSEGV, SIG_DFL);
    _Unwind_Backtrace(visit, &is_in_backend);
    if (is_in_backend != 2) refuse("cannot follow", "the stack");
    faults++;
    set_open(1);
}

int cuInit(void) {
    arena = mmap(NULL, BYTES, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    return arena == MAP_FAILED;
}
int cuDevicePrimaryCtxRetain(void) { return 0; }
int cuCtxSetCurrent(void) { return 0; }
int cuCtxSynchronize(void) { return 0; }

/* The backend has set a handler of its own in init. */
int cuMemAlloc_v2(void **buffer, size_t bytes) {
    sigaction(SIGSEGV, &(struct sigaction){.sa_sigaction = on_fault, .sa_flags = SA_SIGINFO}, NULL);
    *buffer = arena + used;
    live++, used += (bytes + 63) / 64 * 64;
    return used > BYTES;
}

int cuMemFree_v2(void) {
    if (--live == 0) used = 0;
    return 0;
}

int cuMemcpy(void *to, const void *from, size_t bytes) {
    set_open(1);
    memcpy(to, from, bytes);
    set_open(0);
    return 0;
}

__attribute__((destructor)) static void tell(void) {
    if (faults) dprintf(2, "guarded memory: the backend has used it\n");
}
