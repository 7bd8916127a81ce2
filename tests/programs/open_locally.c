/* open_locally [OPTION...] LIBRARY [ARGUMENT...]
 *
 * Runs the `main` of a library that is opened as an interpreter opens a module. Before that, each
 * `-g FILE` or `-l FILE` opens a file globally or locally, and each `-s` starts MPI through the latest. */
#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>

static void *open_or_end(const char *name, int scope) {
    void *library = dlopen(name, RTLD_NOW | scope);
    if (!library) fprintf(stderr, "%s\n", dlerror()), exit(1);
    return library;
}

int main(int argc, char **argv) {
    void *library = NULL;
    for (argc--, argv++; argv[0][0] == '-'; argc--, argv++) {
        if (argv[0][1] == 's') ((int (*)(void *, void *))dlsym(library, "MPI_Init"))(NULL, NULL);
        else library = open_or_end(argv[1], argv[0][1] == 'g' ? RTLD_GLOBAL : RTLD_LOCAL), argc--, argv++;
    }
    return ((int (*)(int, char **))dlsym(open_or_end(*argv, RTLD_LOCAL), "main"))(argc, argv);
}
