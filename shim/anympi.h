/* What libmpi_abi.so.1 has beyond MPI, for language bindings that have no C compiler. All of it works
 * through dlopen and dlsym alone, from any thread, and before MPI_Init unless it says otherwise. */
#ifndef ANYMPI_H
#define ANYMPI_H

#include <mpi.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/* These give 0, or -1 for a name that mpi.h does not have. They need no backend. */
int anympi_constant(const char *name, intptr_t *value);
int anympi_type_layout(const char *name, size_t *size, size_t *alignment);

/* The status of no message: any source, any tag, no error, no elements. */
void anympi_empty_status(MPI_Status *status);

/* The backend's "vendor", "version", "path" or "family", or NULL for any other key. The string lasts
 * as long as the process. */
const char *anympi_backend(const char *key);

/* How a function, such as "MPI_Isendrecv", is served. */
enum { ANYMPI_ABSENT = 0, ANYMPI_NATIVE = 1, ANYMPI_FILLED_IN = 2 };
int anympi_function(const char *name);

/* 1 if the datatype can be used, 0 if not, and -1 before MPI is initialised. */
int anympi_datatype_supported(MPI_Datatype datatype);

#ifdef __cplusplus
}
#endif

#endif
