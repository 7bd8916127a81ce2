/* MPICH spins in UCX while it waits, and so keeps the rank that it waits for off the core. */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <sched.h>

unsigned ucp_worker_progress(void *worker) {
    static unsigned (*real)(void *);
    Dl_info caller;
    /* A wheel has a UCX of its own, under another name. */
    if (!real && dladdr(__builtin_return_address(0), &caller))
        real = (unsigned (*)(void *))dlsym(dlopen(caller.dli_fname, RTLD_LAZY), __func__);
    unsigned events = real(worker);
    if (!events) sched_yield();
    return events;
}
