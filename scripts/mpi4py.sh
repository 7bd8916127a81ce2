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

# These need several hosts' worth of cores, or test mpi4py alone.
options=(-e spawn -e dynproc -e util_pool -e test_doc -e util_dtlib)

# launch LOG COMMAND...: runs the suite, and prints the names of the tests that fail.
launch() {
    local log=$1
    shift
    timeout -k 5 600 "$@" "$suite/venv/bin/python" test/main.py "${options[@]}" "${more[@]}" >"$log" 2>&1 || true
    grep -q '^Ran [0-9]* tests' "$log" || fail "the suite did not end; see $log"
    sed -En 's/^(FAIL|ERROR): ([^ ]+ [^ ]+).*/\2/p' "$log" | sort -u
}

failed=()
for backend; do
    use_backend "$backend"
    front=standard more=() log=$suite/$build-$backend.log
    [[ $build == standard ]] || front=$([[ $family == openmpi ]] && echo mpich || echo openmpi)
    # These two hang in it natively.
    [[ $backend != mpich4 && $backend != openmpi4 ]] || more=(-e util_sync)
    run=("$anympi/bin/anympi" run -n 2 --mpi "$library" --abi "$front")
    export PYTHONPATH=$suite/$build MPI4PY_MPIABI=$front
    [[ $build == wheel ]] || unset MPI4PY_MPIABI
    ran=$(timeout 60 "${run[@]}" "$suite/venv/bin/python" -c \
        'from mpi4py import MPI; print(MPI.COMM_WORLD.size, repr(MPI.Get_library_version()))')
    [[ $ran == 2\ *anympi* && $ran == *"$release"* ]] || fail "$backend did not run on 2 ranks: $ran"
    failures=$(launch "$log" "${run[@]}")
    if [[ -n $failures ]]; then
        # The oracle is the wheel's extension for the backend, with nothing in between.
        mkdir -p "$suite/$backend" && ln -sf "$library" "$suite/$backend/libmpi.so.12"
        native=$(launch "$log.native" "$mpiexec" -n 2 env "PYTHONPATH=$suite/wheel" \
            "MPI4PY_MPIABI=${family/standard/mpich}" "LD_LIBRARY_PATH=${library%/*}:$suite/$backend")
        ours=$(comm -23 <(echo "$failures") <(echo "$native"))
        [[ -z $ours ]] || { echo "$ours" && failed+=("$backend"); }
    fi
    echo "$front front over $backend: $(grep -m1 '^Ran ' "$log"); $(grep -Em1 '^(OK|FAILED)' "$log")"
done
((${#failed[@]} == 0)) || fail "tests fail that pass natively on: ${failed[*]}"
