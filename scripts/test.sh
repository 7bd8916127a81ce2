#!/usr/bin/env bash
# The linters, the tests on all six core backends, the instruction budgets, and samples of the outside
# suites. It installs what it needs, with apt, pip and micromamba. That takes Debian 12, and root or sudo. Any other
# Linux with cargo, compilers and pip runs what PyPI's backends allow, except in CI.
set -euo pipefail
# shellcheck source=scripts/common.sh
source "$(dirname "$0")/common.sh"
cd "$root"

step() {
    echo "[$((SECONDS / 60))m$((SECONDS % 60))s] $*"
    "$@"
}

is_complete=true features=()
if ! has_debian_packages; then
    [[ -z ${CI-} ]] || fail "CI leaves out nothing, so it needs Debian 12, and root or sudo"
    is_complete=false features=(--features anympi-tests/pypi-only) core_backends=("${pypi_backends[@]}")
fi

! $is_complete || debian_packages autoconf bubblewrap charliecloud-runtime default-jre-headless environment-modules \
    eztrace flang-22 g++ gdb gfortran iproute2 libc6-i386 libclang-dev libjemalloc2 make man-db meson otf2-tools \
    pkg-config python3-dev python3-venv valgrind
for backend in "${core_backends[@]}"; do use_backend "$backend"; done
python_tools
PATH=$PATH:$tools
# Some tests take whichever MPI the machine has.
$is_complete || PATH=$PATH:$outside/mpich5/bin

step cargo fmt --all --check
step rustfmt --check --edition 2024 examples/rsmpi/src/main.rs
step cargo clippy --quiet --locked --workspace --all-targets -- -D warnings
step "$tools/shellcheck" -x .ci/run scripts/*.sh scripts/wrappers/*.sh packaging/conda/*.sh examples/*.sh
step "$tools/ruff" check --no-cache
step "$tools/ruff" format --check --no-cache
step "$tools/mypy" --cache-dir "$target/mypy"

step install_anympi
export TEST_PREFIX=$anympi
step cargo test --locked --workspace --no-fail-fast "${features[@]}"
step scripts/demo.sh
step scripts/fuzz.sh --count 600 --each 60 native "${core_backends[@]}"
$is_complete || exec echo "The tests on ${core_backends[*]} have passed. Without Debian 12 and root, these were left out:
Debian's MPICH 4.0 and Open MPI 4.1, the tests that are marked as ignored above, the instruction budgets,
mpi4py's suite, MPICH's, and aarch64."
step scripts/instructions.sh --fortran mpich4 openmpi4
step scripts/mpi4py.sh mpich5 openmpi4
step scripts/mpich-suite.sh --every 13 --only '^(attr|coll|comm|datatype|group|info|pt2pt|topo)/' standard:openmpi5
step scripts/mpich-suite.sh --only topo/distgraph1 standard:openmpi4
if [[ $HOSTTYPE == x86_64 ]]; then
    [[ -n ${CI-} ]] || command -v micromamba >/dev/null ||
        exec echo "The tests have passed. Without micromamba, the sample for aarch64 was left out."
    step scripts/aarch64.sh --sample
fi
step echo "all tests have passed"
