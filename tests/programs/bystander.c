/* Programs and libraries without MPI, chosen with -D. */
#if defined WITHOUT_LIBC
/* So that it links for 32 bits with no more than the compiler. */
void _start(void) { __asm__ volatile("int $0x80" : : "a"(1), "b"(0)); }

#elif defined AUDITOR
unsigned la_version(unsigned loaders) { return loaders; }

#elif defined STATIC_TLS
__attribute__((tls_model(STATIC_TLS))) __thread char room[100000] = {[99999] = 7};
int last(void) { return room[99999]; }

#elif defined USES_TLS
extern __thread char room[100000];
int main(void) { return room[99999] - 7; }

#elif defined OTHER_MPI
/* Multiple-precision integers, which are also abbreviated so. */
int mpi_init(void) { return 0; }
int last(void) { return 7; }

#elif defined CALLS
#include <stdlib.h>
int last(void), mpi_init(void) __attribute__((weak));
int main(int argc, char **argv) {
    int sum = mpi_init ? mpi_init() : 0, calls = argc > 1 ? atoi(argv[1]) : 1;
    for (int i = 0; i < calls; i++) sum += last();
    return sum != 7 * calls;
}
#ifdef OWN_START
/* The compiler's own needs a glibc as new as the one that it came with. */
__asm__(".globl _start; _start: mov (%rsp), %rdi; lea 8(%rsp), %rsi; call main; mov %eax, %edi; call _exit@PLT");
#endif

#else
#include <limits.h>
#include <pthread.h>
#include <stdio.h>
static void *work(void *given) {
    volatile char frame[3000] = {0};
    return (char *)given + frame[2999];
}
int main(void) {
    pthread_attr_t least;
    pthread_t thread;
    pthread_attr_init(&least);
    pthread_attr_setstacksize(&least, PTHREAD_STACK_MIN);
    return pthread_create(&thread, &least, work, NULL) || pthread_join(thread, NULL) || puts("ran") < 0;
}
#endif
