#!/usr/bin/env bash
# Measures all that anympi adds, prints the tables and draws docs/overhead.svg. It takes about five
# minutes, and the times mean something only on a machine that does nothing else.
set -euo pipefail
# shellcheck source=scripts/common.sh
source "$(dirname "$0")/common.sh"

debian_packages lammps
install_anympi
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

for builder in standard mpich4 openmpi4; do
    compile_for $builder -O2 -shared -fPIC "$root/benches/patterns.c" -o "$work/patterns-$builder.so"
    cp "$work/patterns-$builder.so" "$work/native-$builder.so"
    compile_for $builder -O2 "$root/benches/startup.c" -o "$work/startup-$builder"
done
cc -O2 -Wall -Werror "$root/benches/interleave.c" -o "$work/interleave"

TEST_PREFIX=$anympi "$root/scripts/instructions.sh" "${core_backends[@]}" | tee "$work/instructions"
python3 "$root/scripts/overhead.py" "$anympi" "$work"
