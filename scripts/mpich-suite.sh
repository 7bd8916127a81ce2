#!/usr/bin/env bash
# Runs MPICH's own test suite through each front, and natively where a program fails. It takes about
# 2 hours on 2 cores, and goes on where it was stopped, for as long as the front is the same.
#
#   scripts/mpich-suite.sh [--fortran] [--every N] [--only PATTERN] [--retry] [BUILDER:BACKEND...]
set -euo pipefail
# shellcheck source=scripts/common.sh
source "$(dirname "$0")/common.sh"

suite=$outside/mpich-suite

# Debian's source package, through lists of our own, so that the machine's stay as they are.
fetch() (
    mkdir -p "$suite/source/lists/partial" && cd "$suite/source" || exit
    # shellcheck disable=SC2016
    mirror=$(apt-get indextargets --format '$(REPO_URI)' 'Origin: Debian' 'Label: Debian' | head -1)
    echo "deb-src [signed-by=/usr/share/keyrings/debian-archive-keyring.gpg] $mirror trixie main" >sources.list
    apt=(apt-get -qq -o "Dir::Etc::SourceList=$PWD/sources.list" -o Dir::Etc::SourceParts=-
        -o "Dir::State::Lists=$PWD/lists" -o Dir::State::status=/dev/null -o "Dir::Cache=$PWD")
    "${apt[@]}" update && "${apt[@]}" source --download-only --only-source mpich/trixie &&
        tar -xf mpich*.orig.tar.* --strip-components=2 --wildcards '*/test/mpi'
)

debian_packages make gfortran
install_anympi
once "$suite/source" fetch
build_yielding
export OMPI_MCA_mpi_yield_when_idle=1 YIELDING=$yielding WORLD_HANDLER=$suite/world_handler.so
cc -Wall -Werror -shared -fPIC -I"$anympi/include/anympi" "$root/tests/programs/world_handler.c" -o "$WORLD_HANDLER"
exec python3 "$root/scripts/mpich_suite.py" --suite "$suite" --prefix "$anympi" "$@"
