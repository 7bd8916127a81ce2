#!/usr/bin/env bash
# Runs MPICH's own test suite through each front, and natively where a program fails. It takes about
# 40 minutes on 2 cores, and goes on where it was stopped, for as long as the front is the same.
#
#   scripts/mpich-suite.sh [--fortran] [--every N] [--only PATTERN] [--jobs N] [BUILDER:BACKEND...]
#
# The builder `flang` is anympi-fort with that compiler, and is judged by the same program from gfortran.
set -euo pipefail
# shellcheck source=scripts/common.sh
source "$(dirname "$0")/common.sh"

suite=$outside/mpich-suite

fetch() (
    mkdir -p "$suite/source" && cd "$suite/source" || exit
    other_debian deb-src trixie source --download-only --only-source mpich/trixie &&
        tar -xf mpich*.orig.tar.* --strip-components=2 --wildcards '*/test/mpi'
)

debian_packages make gfortran flang-22
install_anympi
once "$suite/source" fetch
build_yielding
export XDG_CACHE_HOME=$suite/cache
export OMPI_MCA_mpi_yield_when_idle=1 YIELDING=$yielding WORLD_HANDLER=$suite/world_handler.so
cc -Wall -Werror -shared -fPIC -I"$anympi/include/anympi" "$root/tests/programs/world_handler.c" -o "$WORLD_HANDLER"
exec python3 "$root/scripts/mpich_suite.py" --suite "$suite" --prefix "$anympi" "$@"
