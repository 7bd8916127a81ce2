#!/usr/bin/env bash
# Installs a backend if need be, and prints NAME=VALUE lines that describe it and how to run it.
#
#   scripts/backend.sh NAME
#   scripts/backend.sh --core | --pypi      prints the names of those backends
set -euo pipefail
# shellcheck source=scripts/common.sh
source "$(dirname "$0")/common.sh"

[[ ${1-} != --core ]] || exec echo "${core_backends[@]}"
[[ ${1-} != --pypi ]] || exec echo "${pypi_backends[@]}"
use_backend "${1:?usage: scripts/backend.sh NAME}"
for name in title release family library mpiexec include mpicc mpicxx mpifort; do
    echo "$name=${!name}"
done
env | grep -E '^(MPICH|OMPI|PRTE|UCX|FI|HYDRA|I_MPI)_'
