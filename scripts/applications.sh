#!/usr/bin/env bash
# Runs other people's unmodified binaries on 2 ranks, on MPICH and on Open MPI. It installs them from
# Debian and conda-forge, and the messages of over 2^31 bytes need 10 GB of memory.
#
#   scripts/applications.sh [NAME...]      the default is all
set -euo pipefail
# shellcheck source=scripts/common.sh
source "$(dirname "$0")/common.sh"

all=(hpcc netpipe lammps hdf5 mlir scalapack rsmpi petsc4py large_counts)
(($#)) || set -- "${all[@]}"
install_anympi
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"

# run PROGRAM...: runs on the backend in use, and leaves all that was printed in `log`.
run() {
    ANYMPI_LOG=load "$timed" 600 "$anympi/bin/anympi" run -n "${ranks:-2}" --mpi "$library" "$@" >log 2>&1 ||
        fail "$* failed on $title: $(tail -20 log)"
    (($(grep -c "runs .*on .*$library" log) >= 2)) || fail "$* did not run on $library"
}

expect() {
    grep -Eq "$1" "${2:-log}" || fail "$name on $title did not print /$1/: $(tail -20 "${2:-log}")"
}

hpcc() {
    debian_packages hpcc
    sed -e 's/^2 *Ps/1 Ps/' /usr/share/doc/hpcc/examples/_hpccinf.txt >hpccinf.txt
    rm -f hpccoutf.txt
    run hpcc
    expect '^Success=1' hpccoutf.txt && expect '^CommWorldProcs=2' hpccoutf.txt
    ! grep -E 'FAILED|[1-9][0-9]* tests completed and failed' hpccoutf.txt || fail "hpcc's checks failed"
}

netpipe() {
    debian_packages netpipe-mpich2 netpipe-openmpi
    for program in NPmpich2 NPopenmpi; do
        run $program -i -u 300000
        expect 'Integrity check passed'
        ! grep -i 'failed' log || fail "$program's checks failed"
    done
}

lammps() {
    debian_packages lammps
    energies() { sed -n '/^ *Step/,/^Loop/p' "$1" | grep -v ^Loop; }
    "$timed" 600 mpiexec.openmpi -n 2 lmp -in "$root/tests/programs/melt.lammps" >native
    run lmp -in "$root/tests/programs/melt.lammps"
    expect 'on 2 procs'
    [[ $(energies log | wc -l) -gt 3 && $(energies log) == "$(energies native)" ]] ||
        fail "LAMMPS gave other energies on $title"
}

hdf5() {
    debian_packages libhdf5-mpich-dev libhdf5-openmpi-dev
    for flavour in mpich openmpi; do
        "mpicc.$flavour" -Wall -Werror "$root/tests/programs/hdf5.c" -o hdf5 \
            "-I/usr/include/hdf5/$flavour" "-lhdf5_$flavour"
        run ./hdf5
        expect '^ran on 2 ranks'
    done
}

mlir() {
    debian_packages mlir-22-tools llvm-22
    for vendor in MPICH:mpich OpenMPI:openmpi; do
        local folder=$anympi/lib/anympi/${vendor#*:}
        sed "s/@VENDOR@/${vendor%:*}/" "$root/tests/programs/exchange.mlir" |
            mlir-opt-22 --convert-scf-to-cf --convert-to-llvm --reconcile-unrealized-casts |
            mlir-translate-22 --mlir-to-llvmir | llc-22 -relocation-model=pic -filetype=obj -o exchange.o
        cc exchange.o -o exchange "-L$folder" -lmpi
        run ./exchange
    done
}

scalapack() {
    debian_packages scalapack-mpi-test
    build_yielding
    for flavour in mpich openmpi; do
        local folder=/usr/lib/x86_64-linux-gnu/scalapack/$flavour-tests
        # Grids of more than 2 ranks are skipped.
        cp "$folder/LU.dat" .
        run "$folder/xdlu"
        expect '^ *[1-9][0-9]* tests completed and passed' && expect '^ *0 tests completed and failed'
        # This one needs 4 ranks, and its auxiliary tests end in a deliberate abort.
        cp "$folder"/BLACS/*.dat .
        sed -i "s/^'T'\( *Run AUX\)/'F'\1/" bt.dat
        ranks=4 LD_PRELOAD=$yielding run "$folder/BLACS/xFbtest"
        expect 'PASSED ALL|PASSED, .* 0 FAILED' && expect 'THERE WERE NO FAILURES|NO MORE BLACS TESTS'
        ! grep -E '[1-9][0-9]* FAILED' log || fail "the BLACS tests failed on $title"
    done
}

rsmpi() {
    debian_packages libclang-dev libffi-dev
    MPICC=$anympi/bin/anympi-cc cargo build -q --manifest-path "$root/examples/rsmpi/Cargo.toml" \
        --target-dir "$outside/rsmpi"
    run "$outside/rsmpi/debug/rsmpi-example"
    expect "^2 ranks, sum 3, on .*$release"
}

# conda's Python has an RPATH to its MPI, and its PETSc imports MPICH's extensions.
petsc4py() {
    for vendor in mpich openmpi; do
        once "$outside/petsc-$vendor" conda_package "$outside/petsc-$vendor" petsc4py mpi4py $vendor python=3.12
        run "$outside/petsc-$vendor/bin/python" "$root/tests/programs/poisson.py"
        expect "^solved on 2 ranks: .*over $title $release"
    done
}

# Open MPI 4.1 has no large counts, so all of this is filled in.
large_counts() {
    compile_for standard -O2 "$root/tests/programs/large_counts.c" -o large_counts
    run ./large_counts
    expect '^ran on 2 ranks'
}

for name; do
    [[ " ${all[*]} " == *" $name "* ]] || fail "there is no $name. There are: ${all[*]}"
    for backend in mpich4 openmpi4; do
        use_backend $backend
        "$name"
        echo "$name passes on $title $release"
    done
done
