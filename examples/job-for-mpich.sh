#!/bin/sh
# A job script as it is written for MPICH. Its argument is the program.
# shellcheck disable=SC2016
mpiexec -n 2 -hosts localhost -ppn 2 -bind-to core -genv OMP_NUM_THREADS 1 -prepend-rank \
    sh -c 'echo "local rank $MPI_LOCALRANKID picks its GPU"; exec "$0"' "$1"
