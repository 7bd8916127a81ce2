#!/usr/bin/env bash
# Runs random valid programs, natively on MPICH 5 and then through a debug build of the standard front, which asserts
# that it holds no lock when it calls out. A failure is cut down to a few steps.
#
#   scripts/fuzz.sh [--first SEED] [--count PROGRAMS] [--each N] [BACKEND...]
set -euo pipefail
# shellcheck source=scripts/common.sh
source "$(dirname "$0")/common.sh"

install_anympi
build_yielding
work=$target/fuzz
mkdir -p "$work"
cargo build --quiet --locked --manifest-path "$root/Cargo.toml" -p anympi-standard
cp "$target/debug/libanympi_standard.so" "$work/libmpi_abi.so.1"
compile_for standard -O1 -g "$root"/tests/programs/fuzz/*.c -o "$work/translated"
compile_for mpich5 -O1 -g "$root"/tests/programs/fuzz/*.c -o "$work/native"
export OMPI_MCA_mpi_yield_when_idle=1 I_MPI_THREAD_YIELD=2 I_MPI_SPIN_COUNT=1
exec python3 "$root/scripts/fuzz.py" --work "$work" --preload "$yielding" --core "${core_backends[*]}" "$@"
