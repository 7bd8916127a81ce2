#!/usr/bin/env bash
# Installed as mpiexec and mpirun, two folders below PREFIX/lib. `mpiexec --help` tells what it takes.
self=$(readlink -f "$0")
exec "${self%/*/*/*/*}/bin/anympi" mpiexec "$@"
