/* Where programs for Open MPI look for the queries for GPU support, which mpi.h declares. */
#ifndef ANYMPI_MPI_EXT_H
#define ANYMPI_MPI_EXT_H

#include <mpi.h>

/* The backend is not known yet, so these say only that the query is worth making. */
#define OMPI_HAVE_MPI_EXT_CUDA 1
#define OMPI_HAVE_MPI_EXT_ROCM 1
#define MPIX_CUDA_AWARE_SUPPORT 1
#define MPIX_ROCM_AWARE_SUPPORT 1

#endif
