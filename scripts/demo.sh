#!/usr/bin/env bash
# Compiles one program once and runs it on MPICH and on Open MPI, and then swaps the vendor under a
# program that was built for the other. Needs cargo, cc and pip, and no root.
set -euo pipefail
# shellcheck source=scripts/common.sh
source "$(dirname "$0")/common.sh"

show() {
    echo "\$ ${*//"$root/"/}"
    "$timed" 120 "$@"
}

echo "Building anympi, and fetching MPICH and Open MPI..."
install_anympi
use_backend mpich5 && use_backend openmpi5
work=$target/demo
mkdir -p "$work"

echo $'\nOne binary for the standard ABI. Each launcher brings its own library:'
show "$anympi/bin/anympi-cc" "$root/examples/ring.c" -o "$work/ring"
for backend in mpich5 openmpi5; do
    use_backend $backend
    show "$mpiexec" -n 2 "$work/ring" | tee "$work/output"
    grep -q "^2 ranks.*$release" "$work/output" || fail "$title did not run"
done

echo $'\nA binary for one vendor, on the other:'
for pair in 'mpich5 openmpi5' 'openmpi5 mpich5'; do
    use_backend "${pair% *}"
    show "$mpicc" "$root/examples/ring.c" -o "$work/ring-$family"
    program=$work/ring-$family
    use_backend "${pair#* }"
    show "$anympi/bin/anympi" run --mpi "${library%/lib/*}" -n 2 "$program" | tee "$work/output"
    grep -q "^2 ranks.*$title $release" "$work/output" || fail "$title did not run"
done
