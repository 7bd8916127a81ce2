/* A program and its other libraries, chosen with -D, which loading the backend must leave alone. */
#include "check.h"
#include <dlfcn.h>
#include <pthread.h>

extern int is_constructed;

#if defined FIRST
int is_constructed;

__attribute__((constructor)) static void make_the_first_call(void) {
    int flag;
    MPI_Initialized(&flag);
    is_constructed = 1;
}

#elif defined SECOND
__attribute__((constructor)) static void rely_on_the_first(void) { CHECK(is_constructed); }

#else
static _Atomic int is_done;

static void *open_and_close(void *file) {
    for (void *plugin; !is_done; usleep(300)) {
        CHECK(plugin = dlopen(file, RTLD_NOW));
        usleep(300);
        dlclose(plugin);
    }
    return NULL;
}

/* neighbours PLUGIN OTHER_PLUGIN */
int main(int argc, char **argv) {
    void *kept = dlopen(argv[1], RTLD_NOW);
    pthread_t thread;
    pthread_create(&thread, NULL, open_and_close, argv[2]);
    MPI_Init(NULL, NULL);
    is_done = 1;
    pthread_join(thread, NULL);
    CHECK(kept && !dlclose(kept) && !dlopen(argv[1], RTLD_NOW | RTLD_NOLOAD));
    report(WORLD);
    return MPI_Finalize();
}
#endif
