#!/usr/bin/env bash
# Runs the C suite through each front over UCX and over libfabric, on loopback and shared memory. Each
# setting names its transport alone, so a backend that cannot use it fails.
set -euo pipefail
# shellcheck source=scripts/common.sh
source "$(dirname "$0")/common.sh"

install_anympi
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"
builders=(standard mpich5 openmpi5)

# launch BUILDER PROGRAM [ARGUMENT...]: leaves what was printed in `log`.
launch() {
    "$timed" 30 "$anympi/bin/anympi" run --mpi "$library" -n 2 "./$1-$2" "${@:3}" >log 2>&1 </dev/null &&
        grep -aq "^ran on 2 ranks: .*$release" log && grep -aq 'anympi 0' log
}

fails_natively() {
    [[ -e $backend-suite ]] || compile_for "$backend" "$root"/tests/programs/suite/*.c -o "$backend-suite"
    # Some fail only now and then.
    for _ in {1..8}; do
        "$timed" 10 "$mpiexec" -n 2 "./$backend-suite" "$1" >native.log 2>&1 </dev/null && continue
        ! grep -aq "^case $1" native.log || return 0
    done
    return 1
}

# check TRANSPORT BACKEND VARIABLE=VALUE...: a case is excused if it fails natively too.
check() (
    backend=$2 skipped=()
    use_backend "$backend"
    export "${@:3}"
    for builder in "${builders[@]}"; do
        for program in hello threads; do
            launch "$builder" $program || fail "$builder-$program fails on $backend over $1: $(tail log)"
        done
        until launch "$builder" suite "${skipped[@]}"; do
            last=$(sed -n 's/^case //p' log | tail -1)
            # Such a case may use more of MPI than Open MPI 5's header has.
            grep -aq 'ucx - does not support MPI sessions' log || { [[ $last ]] && fails_natively "$last"; } ||
                fail "$builder-suite fails on $backend over $1: $(tail -20 log)"
            skipped+=("-$last")
        done
        echo "$backend over $1, built for $builder: $(grep -ac '^case ' log) cases pass"
    done
    ((${#skipped[@]} == 0)) || echo "  these fail in the backend itself: ${skipped[*]#-}"
)

for builder in "${builders[@]}"; do
    compile_for "$builder" "$root"/tests/programs/suite/*.c -o "$builder-suite"
    for program in hello threads; do
        compile_for "$builder" "$root/tests/programs/$program.c" -o "$builder-$program"
    done
done

for backend in openmpi4 openmpi5; do
    check UCX $backend OMPI_MCA_pml=ucx OMPI_MCA_pml_ucx_{tls,devices}=any
    check libfabric $backend OMPI_MCA_pml=cm OMPI_MCA_mtl=ofi FI_PROVIDER=tcp 'OMPI_MCA_mtl_ofi_provider_include=tcp;ofi_rxm'
done
# MPICH would keep the messages of one host to its own shared memory.
for backend in mpich4 mpich5; do check UCX $backend MPIR_CVAR_NOLOCAL=1 MPIR_CVAR_CH4_NETMOD=ucx; done
check libfabric mpich5 MPIR_CVAR_NOLOCAL=1 MPIR_CVAR_CH4_NETMOD=ofi FI_PROVIDER=tcp
check libfabric intel I_MPI_FABRICS=ofi FI_PROVIDER=tcp
