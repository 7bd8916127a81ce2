#!/usr/bin/env bash
# Builds the Fortran tests with Intel's ifx, in each way that anympi-fort and Intel MPI's wrapper offer, and runs
# them on both families. The compiler takes 2.5 GB.
set -euo pipefail
# shellcheck source=scripts/common.sh
source "$(dirname "$0")/common.sh"

install_anympi
once "$outside/ifx" conda_package "$outside/ifx" ifx_impl_linux-64
use_backend intel
intel=$outside/intel programs=$root/tests/programs ifx=("$outside/ifx/bin/ifx" -O1 -w -static-intel)
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"
export XDG_CACHE_HOME=$work
"$anympi/bin/anympi-cc" -c "$programs/c_side.c" -o standard.o
cc -I"$include" -c "$programs/c_side.c" -o mpich.o

# check TITLE COMMAND...
check() {
    "${@:2}" -o program
    for backend in mpich4 openmpi5; do
        use_backend "$backend"
        "$timed" 120 "$anympi/bin/anympi" run --mpi "$library" -n 2 ./program >log 2>&1 || fail "$1 on $backend: $(cat log)"
        grep -q "^ran on 2 ranks: .*$release" log || fail "$1 has not run on $backend: $(cat log)"
    done
    echo "$1: passed"
}

classic=("${ifx[@]}" "-I$intel/include" "-L$intel/lib")
standard=("${ifx[@]}" "-I$intel/include/mpi/mpi_5" "-L$anympi/lib/anympi/standard")
for test in bindings.F90:MPIFH bindings.F90:USE_MPI bindings.F90:USE_F08 sections.F90:USE_F08; do
    source=("$programs/${test%:*}" "-D${test#*:}" -DLARGE_COUNTS)
    ANYMPI_FC=${ifx[*]} check "$test from anympi-fort" "$anympi/bin/anympi-fort" "${source[@]}" standard.o
    source+=(-DINTEL_MODULES)
    check "$test for Intel MPI" "${classic[@]}" "-I$intel/include/mpi" "${source[@]}" mpich.o -lmpifort -lmpi
    # Intel MPI has no mpif.h for the standard ABI, and no mpi_f08 for wide integers. Its library for that ABI
    # lacks functions that the tests call, so the linker is shown ours.
    [[ $test == *MPIFH ]] || check "$test for Intel MPI's standard ABI" "${standard[@]}" "${source[@]}" -DWITHOUT_C \
        standard.o -lmpifort_abi -lmpi_abi
    [[ $test == *F08 ]] || check "$test for Intel MPI with wide integers" "${classic[@]}" "-I$intel/include/mpi/ilp64" \
        "${source[@]}" -i8 -DWITHOUT_C mpich.o -lmpi_ilp64 -lmpifort -lmpi
done

# The two modules have the same names for handles of two widths.
echo 'subroutine meet; use mpi_f08; call MPI_Barrier(MPI_COMM_WORLD); end' >ours.f90
"$anympi/bin/anympi-fort" -shared -fPIC ours.f90 -o ours.so
"${standard[@]}" -DUSE_F08 -DINTEL_MODULES -DWITHOUT_C "$programs/bindings.F90" standard.o -Wl,--no-as-needed \
    "$PWD/ours.so" -lmpifort_abi -lmpi_abi -o program
! "$timed" 120 "$anympi/bin/anympi" run --mpi "$library" -n 2 ./program >log 2>&1 || fail "a mix of modules has run"
grep -q "ours.so: it uses anympi's mpi_f08" log || fail "a mix of modules: $(cat log)"
echo "a mix of modules: refused"
