#!/usr/bin/env bash
# Runs mpi4py's own test suite on 2 ranks. One build for the standard ABI serves every backend. With
# --wheel, the binary wheel's extension for the other family runs instead.
#
#   scripts/mpi4py.sh [--wheel] [BACKEND...]      the default is all core backends
set -euo pipefail
# shellcheck source=scripts/common.sh
source "$(dirname "$0")/common.sh"

build=standard
[[ ${1-} != --wheel ]] || { build=wheel && shift; }
(($#)) || set -- "${core_backends[@]}"

version=4.1.2 suite=$outside/mpi4py
install_anympi

prepare_suite() {
    local pip=("$suite/venv/bin/pip" -q --disable-pip-version-check)
    debian_packages python3-venv python3-dev &&
        python3 -m venv "$suite/venv" &&
        "${pip[@]}" install numpy &&
        "${pip[@]}" download --no-deps --no-binary mpi4py -d "$suite" "mpi4py==$version" &&
        tar -xf "$suite/mpi4py-$version.tar.gz" -C "$suite" &&
        "${pip[@]}" install --no-deps --only-binary mpi4py --target "$suite/wheel" "mpi4py==$version" &&
        PATH=$anympi/bin:$PATH MPICC=anympi-cc CFLAGS=-O0 \
            "${pip[@]}" install --no-deps --no-cache-dir --target "$suite/standard" "$suite/mpi4py-$version" &&
        rm -rf "$suite/mpi4py-$version/build" # The suite would prefer that copy.
}
once "$suite" prepare_suite
cd "$suite/mpi4py-$version"

# These start more processes, or test mpi4py alone.
options=(-e spawn -e dynproc -e util_pool -e test_doc)

# launch NAME COMMAND...: leaves NAME.log, and NAME with a line for each test that did not pass.
launch() {
    local name=$1
    shift
    : >"$name"
    OUTCOMES=$name "$timed" 600 "$@" "$suite/venv/bin/python" -X faulthandler \
        "$root/scripts/mpi4py_suite.py" "${options[@]}" "${more[@]}" >"$name.log" 2>&1 || true
    grep -q 'Ran [0-9]* tests' "$name.log" || fail "the suite did not end; see $name.log"
    sort -u "$name" -o "$name"
}

# The oracle is the wheel's extension for the backend, with nothing in between.
natively() {
    mkdir -p "$suite/$backend" && ln -sf "$library" "$suite/$backend/libmpi.so.12"
    launch "$native" "$mpiexec" -n 2 env "PYTHONPATH=$suite/wheel" \
        "MPI4PY_MPIABI=${family/standard/mpich}" "LD_LIBRARY_PATH=${library%/*}:$suite/$backend"
}

failures() { awk '$1 == "fail" { print $2 }' "$1"; }
by_vendor='^skip [^ ]+ (mpich|openmpi|impi)'

failed=()
for backend; do
    use_backend "$backend"
    front=standard more=() ours=$suite/$build-$backend native=$suite/native-$backend
    [[ $backend != mpich4 ]] || more=(-e util_sync) # It hangs natively.
    # Of Open MPI 4.1's components, only pt2pt makes all kinds of window here, and it has no threads.
    export OMPI_MCA_osc=^ucx
    [[ $backend != openmpi4 ]] || more=(--thread-level serialized) OMPI_MCA_osc=sm,pt2pt
    export PYTHONPATH=$suite/$build EXCLUDED=/dev/null
    if [[ $build == wheel ]]; then
        # The suite skips the backend's known faults by its name, which the front does not give.
        natively
        grep -E "$by_vendor" "$native" | cut -d' ' -f2 >"$ours.excluded"
        front=$([[ $family == openmpi ]] && echo mpich || echo openmpi)
        export MPI4PY_MPIABI=$front EXCLUDED=$ours.excluded
    fi
    run=("$anympi/bin/anympi" run -n 2 --mpi "$library" --abi "$front")
    ran=$("$timed" 60 "${run[@]}" "$suite/venv/bin/python" -c 'from mpi4py import MPI
if MPI.COMM_WORLD.rank == 0: print(MPI.COMM_WORLD.size, MPI.Get_library_version())')
    [[ $ran == 2\ *anympi* && $ran == *"$release"* ]] || fail "$backend did not run on 2 ranks: $ran"
    launch "$ours" "${run[@]}"
    if [[ -n $(failures "$ours") ]]; then
        [[ $build == wheel ]] || natively
        failures "$ours" | grep -vxFf <(failures "$native") && failed+=("$backend")
    fi
    echo "$front front over $backend: $(grep -om1 'Ran [0-9]* tests' "$ours.log"), $(failures "$ours" | wc -l)" \
        "failed, $(grep -c ^skip "$ours") skipped, $(grep -Ec "$by_vendor" "$ours") of those by vendor name"
done
((${#failed[@]} == 0)) || fail "tests fail that pass natively on: ${failed[*]}"
