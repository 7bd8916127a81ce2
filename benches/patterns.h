#ifndef PATTERNS_H
#define PATTERNS_H

#include <stdlib.h>
#include <string.h>

/* Runs some iterations, and says whether the result is right. */
typedef int pattern(long iterations);

struct named_pattern {
    const char *name;
    pattern *run;
};
#define NAMED(function) {#function, function}

/* The last has no name. */
static inline pattern *pattern_among(const struct named_pattern *all, const char *name) {
    for (; all->name; all++)
        if (!strcmp(name, all->name)) return all->run;
    abort();
}

pattern *find_pattern(const char *name);
/* Gives the rank. Bindings run with MPI_THREAD_MULTIPLE and MPI_ERRORS_RETURN. */
int begin_patterns(int as_binding);
void end_patterns(void);

#endif
