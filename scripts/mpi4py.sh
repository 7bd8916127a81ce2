#!/usr/bin/env bash
# Runs mpi4py's own test suite on 2 ranks. One build for the standard ABI serves every backend.
#
#   scripts/mpi4py.sh [BACKEND...] [-- OPTION_OF_THE_SUITE...]      the default is all core backends
set -euo pipefail
# shellcheck source=scripts/common.sh
source "$(dirname "$0")/common.sh"

backends=()
while (($#)) && [[ $1 != -- ]]; do backends+=("$1") && shift; done
shift || true
((${#backends[@]})) || backends=("${core_backends[@]}")

version=4.1.2 suite=$outside/mpi4py anympi=$target/prefix
"$root/scripts/install.sh" "$anympi"

prepare_suite() {
    local pip=("$suite/venv/bin/pip" -q --disable-pip-version-check)
    python3 -m venv "$suite/venv" &&
        "${pip[@]}" install numpy &&
        "${pip[@]}" download --no-deps --no-binary mpi4py -d "$suite" "mpi4py==$version" &&
        tar -xf "$suite/mpi4py-$version.tar.gz" -C "$suite" &&
        "${pip[@]}" install --no-deps --only-binary mpi4py --target "$suite/wheel" "mpi4py==$version" &&
        PATH=$anympi/bin:$PATH MPICC=anympi-cc CFLAGS=-O0 \
            "${pip[@]}" install --no-deps --no-cache-dir --target "$suite/standard" "$suite/mpi4py-$version"
}
once "$suite" prepare_suite
