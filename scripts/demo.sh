#!/usr/bin/env bash
# Compiles one program once and runs it on MPICH and on Open MPI, and then swaps the vendor under a
# program and a job script that were made for the other. Needs cargo, cc and pip, and no root.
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

echo $'\nA vendor\'s job script, unchanged, with its binary on the other vendor:'
for pair in 'mpich openmpi5' 'openmpi mpich5'; do
    vendor=${pair% *}
    use_backend "${pair#* }"
    grep -A1 '^mpi' "$root/examples/job-for-$vendor.sh"
    show "$anympi/bin/anympi" run --mpi "${library%/lib/*}" "$root/examples/job-for-$vendor.sh" "$work/ring-$vendor" |
        tee "$work/output"
    grep -q "2 ranks.*$title $release" "$work/output" || fail "$title did not run"
    grep -q 'local rank 1 picks' "$work/output" || fail "the script did not learn its local rank"
done
