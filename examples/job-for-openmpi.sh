#!/bin/sh
# A job script as it is written for Open MPI. Its argument is the program.
export OMP_NUM_THREADS=1
# shellcheck disable=SC2016
mpirun -np 2 --map-by ppr:2:node --bind-to core --mca pml ob1 -x OMP_NUM_THREADS --tag-output \
    sh -c 'echo "local rank $OMPI_COMM_WORLD_LOCAL_RANK picks its GPU"; exec "$0"' "$1"
