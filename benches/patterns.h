#ifndef PATTERNS_H
#define PATTERNS_H

/* Runs some iterations, and says whether the result is right. */
typedef int pattern(long iterations);

pattern *find_pattern(const char *name);
/* Gives the rank. Bindings run with MPI_THREAD_MULTIPLE and MPI_ERRORS_RETURN. */
int begin_patterns(int as_binding);
void end_patterns(void);

#endif
