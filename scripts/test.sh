#!/usr/bin/env bash
# The linters, the tests on all six core backends, the instruction budgets, and samples of the outside
# suites. It installs what it needs, with apt (as root or through sudo) and pip.
set -euo pipefail
# shellcheck source=scripts/common.sh
source "$(dirname "$0")/common.sh"
cd "$root"

step() {
    echo "[$((SECONDS / 60))m$((SECONDS % 60))s] $*"
    "$@"
}

debian_packages bubblewrap cmake default-jre-headless g++ gdb gfortran iproute2 libc6-i386 libclang-dev \
    libjemalloc2 make patchelf pkg-config python3-dev python3-venv shellcheck valgrind
for backend in "${core_backends[@]}"; do use_backend "$backend"; done
python_tools

step cargo fmt --all --check
step rustfmt --check --edition 2024 examples/rsmpi/src/main.rs
step cargo clippy --quiet --locked --workspace --all-targets -- -D warnings
step shellcheck -x .ci/run scripts/*.sh scripts/wrappers/*.sh
step "$tools/ruff" check --no-cache
step "$tools/ruff" format --check --no-cache
step "$tools/mypy" --cache-dir "$target/mypy"

step install_anympi
export TEST_PREFIX=$anympi
step cargo test --locked --workspace --no-fail-fast
step scripts/instructions.sh --fortran mpich4 openmpi4
step scripts/demo.sh
step scripts/mpi4py.sh mpich5 openmpi4
step scripts/mpich-suite.sh --every 13 --only '^(attr|coll|comm|datatype|group|info|pt2pt|topo)/' standard:openmpi5
step echo "all tests have passed"
