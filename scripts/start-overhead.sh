#!/usr/bin/env bash
# Measures what the auditor and `anympi run` add to the start of a process.
set -euo pipefail
# shellcheck source=scripts/common.sh
source "$(dirname "$0")/common.sh"

install_anympi
use_backend openmpi4
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"

cc -O2 -Wall -Werror "$root/benches/starts.c" -o starts
echo 'int main(void) { return 0; }' >main.c
cc main.c -o plain
printf '#include <mpi.h>\nint NAME(int *rank) { return MPI_Comm_rank(MPI_COMM_WORLD, rank); }\n' >part.c
for part in {1..200}; do compile_for standard -shared -fPIC "-DNAME=part$part" part.c -o "libpart$part.so"; done
compile_for standard main.c -Wl,--no-as-needed -L. -lpart{1..200} "-Wl,-rpath,$work" -o many

mapfile -t variables < <("$anympi/bin/anympi" env | xargs -L1 | cut -d' ' -f2-)
printf '| ms more | the auditor | anympi run |\n|---|---|---|\n'
for program in 'plain a program with libc alone' 'many one with 200 libraries that use MPI'; do
    file=./${program%% *}
    echo "| ${program#* } | $(./starts env "$file" -- env "${variables[@]}" "$file") |" \
        "$(./starts "$file" -- "$anympi/bin/anympi" run --mpi "$library" "$file") |"
done
