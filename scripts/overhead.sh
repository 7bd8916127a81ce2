#!/usr/bin/env bash
# Measures all that anympi adds, prints the tables and draws docs/overhead.svg. It takes about ten
# minutes, and the times mean something only on a machine that does nothing else.
set -euo pipefail
# shellcheck source=scripts/common.sh
source "$(dirname "$0")/common.sh"

debian_packages lammps
install_anympi
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

# build NAME BUILDER [ARGUMENT...]
build() {
    compile_for "$2" -O2 -shared -fPIC "$root/benches/patterns.c" "${@:3}" -o "$work/patterns-$1.so"
    cp "$work/patterns-$1.so" "$work/native-$1.so"
    compile_for "$2" -O2 "$root/benches/startup.c" "${@:3}" -o "$work/startup-$1"
}

for builder in standard mpich4 openmpi4 mpich5 mpich5-abi; do build $builder $builder; done
compile_for openmpi4 -O2 -shared -fPIC -fno-plt "$root/benches/bare.c" -o "$work/bare.so"
build bare openmpi4 -Wl,--no-as-needed "$work/bare.so"
cc -O2 -Wall -Werror "$root/benches/interleave.c" -o "$work/interleave"

TEST_PREFIX=$anympi "$root/scripts/instructions.sh" "${core_backends[@]}" | tee "$work/instructions"
TEST_PREFIX=$anympi "$root/scripts/start-overhead.sh"
python3 "$root/scripts/overhead.py" "$anympi" "$work"
