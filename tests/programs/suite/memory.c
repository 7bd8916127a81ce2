/* CUDA's driver is opened at run time, so that this builds without the toolkit. */
#include "memory.h"
#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static void *driver;

/* Every argument of these functions fits a register, and CUDA_SUCCESS is 0. */
static void cuda(const char *name, void *first, const void *second, size_t third) {
    int (*function)(void *, const void *, size_t) = dlsym(driver, name);
    int code = function ? function(first, second, third) : -1;
    if (code) fprintf(stderr, "%s gives %d\n", name, code), _exit(1);
}

/* Libraries look for the process's context in MPI_Init. */
__attribute__((constructor)) static void choose_memory(void) {
    const char *kind = getenv("TEST_MEMORY");
    void *context;
    if (!kind || strcmp(kind, "cuda")) return;
    driver = dlopen("libcuda.so.1", RTLD_NOW);
    if (!driver) fprintf(stderr, "%s\n", dlerror()), _exit(1);
    cuda("cuInit", 0, 0, 0);
    cuda("cuDevicePrimaryCtxRetain", &context, 0, 0);
    cuda("cuCtxSetCurrent", context, 0, 0);
}

static void copy(void *to, const void *from, size_t bytes) {
    if (!driver) return (void)memcpy(to, from, bytes);
    cuda("cuMemcpy", to, from, bytes);
    cuda("cuCtxSynchronize", 0, 0, 0);
}

int *new_buffer(int length, int first) {
    int *buffer = NULL;
    if (driver) cuda("cuMemAlloc_v2", &buffer, (void *)(length * sizeof *buffer), 0);
    else buffer = malloc(length * sizeof *buffer);
    fill_buffer(buffer, length, first);
    return buffer;
}

void fill_buffer(int *buffer, int length, int first) {
    int *values = malloc(length * sizeof *values);
    for (int i = 0; i < length; i++) values[i] = first + i;
    copy(buffer, values, length * sizeof *values);
    free(values);
}

void check_buffer(const int *buffer, int length, int stride, int first, int step) {
    const size_t bytes = ((length - 1) * stride + 1) * sizeof *buffer;
    int *values = malloc(bytes);
    copy(values, buffer, bytes);
    for (int i = 0; i < length; i++) {
        if (values[i * stride] == first + i * step) continue;
        fprintf(stderr, "element %d is %d, not %d\n", i * stride, values[i * stride], first + i * step);
        _exit(1);
    }
    free(values);
}

void free_buffer(int *buffer) {
    if (driver) cuda("cuMemFree_v2", buffer, 0, 0);
    else free(buffer);
}
