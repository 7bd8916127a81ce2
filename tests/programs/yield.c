/* Debian's MPICH spins in UCX while it waits, and so keeps the rank that it waits for off the core. */
#include <dlfcn.h>
#include <sched.h>

unsigned ucp_worker_progress(void *worker) {
    static unsigned (*real)(void *);
    if (!real) real = (unsigned (*)(void *))dlsym(dlopen("libucp.so.0", RTLD_LAZY), __func__);
    unsigned events = real(worker);
    if (!events) sched_yield();
    return events;
}
