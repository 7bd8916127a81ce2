#!/usr/bin/env bash
# All the suites that are too long for CI. It goes on after a stage that fails. One that has passed is skipped the next
# time, until the installed files change. It needs root, micromamba, 12 GB of memory and about 2 hours.
set -euo pipefail
# shellcheck source=scripts/common.sh
source "$(dirname "$0")/common.sh"
cd "$root"

install_anympi
export TEST_PREFIX=$anympi
build=$(cd "$anympi" && find bin include lib -type f -print0 | sort -z | xargs -0 cat | sha256sum)
passed=$target/long-test-${build:0:12} failed=()

stage() {
    echo "[$((SECONDS / 60))m] $*"
    grep -qxF "$*" "$passed" 2>/dev/null && return
    if "$@"; then echo "$*" >>"$passed"; else failed+=("$*"); fi
}

# The short ones come first, so that a fault shows early.
stage env "TEST_BACKENDS=${older_backends[*]}" cargo test -p anympi-tests -- \
    translation:: behaviour:: fill_ins:: fortran::built headers:: exports:: each_launcher one_job_mixes
stage env TEST_CYCLES=1000000 cargo test -p anympi-tests memory_stays_flat
stage scripts/instructions.sh "${core_backends[@]}"
stage scripts/instructions.sh --as-binding "${core_backends[@]}"
stage scripts/fuzz.sh --count 1200 "${older_backends[@]}"
stage scripts/mpi4py.sh
stage scripts/mpi4py.sh --wheel mpich4 openmpi4
stage scripts/applications.sh
stage scripts/builds.sh
stage scripts/aarch64.sh
stage env -u TEST_PREFIX scripts/test-packages.sh
stage scripts/clusters.sh
stage scripts/intel-fortran.sh
stage scripts/transports.sh
stage scripts/mpich-suite.sh --only spawn/ standard:mpich5 openmpi4:mpich5
stage scripts/mpich-suite.sh --fortran flang:openmpi5
stage scripts/mpich-suite.sh --fortran
stage scripts/fuzz.sh
stage scripts/mpich-suite.sh
((${#failed[@]} == 0)) || fail "these have failed:$(printf '\n    %s' "${failed[@]}")"
echo "[$((SECONDS / 60))m] all stages have passed"
