#!/usr/bin/env bash
# Builds other people's sources on `anympi prefix`, on a machine that has other MPIs, and runs them on both
# families: mpi4py and a package on it through pip, and p4est with its own tests. Needs root.
set -euo pipefail
# shellcheck source=scripts/common.sh
source "$(dirname "$0")/common.sh"

debian_packages autoconf automake dpkg-dev libtool make python3-dev python3-venv zlib1g-dev
use_backend mpich4 && use_backend openmpi4
install_anympi
prefix=$("$anympi/bin/anympi" prefix) work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"
export PATH=$prefix/bin:$PATH CFLAGS=-O0

# quietly COMMAND...
quietly() {
    "$timed" 1500 "$@" >"$work/log" 2>&1 || fail "$* failed: $(tail -30 "$work/log")"
}

links_only_ours() {
    [[ $(objdump -p "$@" | awk '$1 == "NEEDED" && /mpi/ { print $2 }' | sort -u) == libmpi_abi.so.1 ]] ||
        fail "$* are not built on anympi"
}

cat >sorted.py <<'END'
import mpsort, numpy
from mpi4py import MPI
world = MPI.COMM_WORLD
numbers = numpy.arange(world.rank, 2000, world.size)[::-1].copy()
mpsort.sort(numbers, comm=world)
assert list(numbers) == list(range(1000 * world.rank, 1000 * world.rank + 1000))
if world.rank == 0: print(world.size, "ranks have sorted on", " ".join(MPI.Get_library_version().split()))
END

python3 -m venv venv
quietly venv/bin/pip install --no-cache-dir --no-binary mpi4py mpi4py==4.1.2 numpy cython setuptools wheel
quietly venv/bin/pip install --no-cache-dir --no-build-isolation --no-binary mpsort mpsort
links_only_ours venv/lib/python*/site-packages/{mpi4py/MPI,mpsort/binding}*.so
for backend in mpich4 openmpi4; do
    use_backend $backend
    quietly mpiexec --mpi "$library" -n 2 venv/bin/python sorted.py
    grep -q "^2 ranks have sorted on .*$release.*anympi" log || fail "it printed: $(cat log)"
    echo "mpi4py and mpsort, built by pip, run on $title"
done

# The binary wheel has an extension for each vendor, and none for the standard ABI.
quietly venv/bin/pip install --force-reinstall --only-binary mpi4py mpi4py==4.1.2
for pair in mpich:openmpi4 openmpi:mpich4; do
    use_backend "${pair#*:}"
    quietly mpiexec --mpi "$library" --abi "${pair%:*}" -n 2 venv/bin/python -c 'from mpi4py import MPI
ranks = MPI.COMM_WORLD.allreduce(1)
if MPI.COMM_WORLD.rank == 0: print(ranks, *MPI.Get_library_version().split())'
    grep -q "^2 .*over $title $release" log || fail "the wheel printed: $(cat log)"
    echo "mpi4py's wheel for ${pair%:*} runs on $title"
done

mkdir p4est && cd p4est
other_debian deb-src bookworm source p4est >/dev/null 2>&1 || fail "could not get p4est's sources"
cd p4est-*/
echo 2.2 | tee .tarball-version >sc/.tarball-version
quietly ./bootstrap
quietly ./configure --enable-mpi --enable-mpiio --disable-static --without-blas
quietly make -j2
links_only_ours src/.libs/libp4est.so
for backend in mpich4 openmpi4; do
    use_backend $backend
    quietly env "ANYMPI_BACKEND=$library" ANYMPI_LOG=load make check
    grep -q "runs .*on .*$library" test/p4est_test_balance.log || fail "$title did not run"
    echo "p4est on $title $release: $(grep -c ^PASS: "$work/log") tests pass, $(grep -c '^SKIP:' "$work/log") are skipped"
done
