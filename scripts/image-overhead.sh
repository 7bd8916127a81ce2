#!/usr/bin/env bash
# Prints how long it takes to find an image's binds, and the 8-byte message rate outside the image and in it.
# Each figure is the best of five runs.
set -euo pipefail
# shellcheck source=scripts/common.sh
source "$(dirname "$0")/common.sh"

debian_packages bubblewrap charliecloud-runtime
install_anympi
image=$("$root/scripts/image.sh" bullseye libstdc++6 zlib1g) work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"
compile_for standard -O2 "$root/tests/programs/contained.c" -o rate

echo 'backend, binds in ms, then million messages a second: outside, bwrap, charliecloud'
for backend in mpich4 openmpi4 mpich5 openmpi5 intel; do
    use_backend $backend
    for _ in 1 2 3 4 5; do
        for engine in outside bwrap charliecloud; do
            options=(--image "$image" --engine "$engine")
            [[ $engine != outside ]] || options=()
            ANYMPI_LOG=load "$timed" 120 "$anympi/bin/anympi" run --mpi "$library" "${options[@]}" -n 2 --bind-to core \
                ./rate rate >output 2>>"$backend.log"
            grep -q "^ran on 2 ranks: .*$release" output || fail "$title did not run: $(cat output)"
            head -1 output >>"$backend.$engine"
        done
    done
    printf '%s %s' $backend "$(sed -n 's/.*found the binds.* \([0-9]*\) ms/\1/p' "$backend.log" | sort -n | head -1)"
    for engine in outside bwrap charliecloud; do
        sort -n "$backend.$engine" | awk 'END { printf " %.1f", $1 / 1e6 }'
    done
    echo
done
