#!/usr/bin/env bash
# Installs the tarball, the wheel and the source distribution outside the checkout, in a path with a
# space, and swaps a vendor with each.
set -euo pipefail
# shellcheck source=scripts/common.sh
source "$(dirname "$0")/common.sh"

work=$(mktemp -d --suffix ' with space')
trap 'rm -rf "$work"' EXIT
"$root/scripts/package.sh" "$work"
cd "$work"
anympi=$work/anympi
for builder in mpich4 openmpi4; do compile_for $builder "$root/examples/ring.c" -o $builder; done

# prints PATTERN COMMAND...
prints() {
    local output
    output=$("$timed" 120 "${@:2}") || fail "${*:2} failed"
    [[ $output == "2 ranks, sum 3, on "*$1* ]] || fail "${*:2} printed: $output"
    echo "$output"
}

tar -xf anympi-*-x86_64.tar.gz
prints 4.1.4 anympi/bin/anympi run --mpi openmpi -n 2 ./mpich4

# Under glibc 2.28 itself. MPICH's wheel is old enough for that, and Debian's libgcc is not.
once "$outside/libgcc" conda_package "$outside/libgcc" libstdcxx
sysroot=$outside/glibc-x86_64/x86_64-conda-linux-gnu/sysroot
cc --sysroot="$sysroot" -B"$sysroot/usr/lib64" -L"$sysroot/usr/lib64" -Ianympi/include/anympi \
    -Wl,--allow-shlib-undefined "$root/examples/ring.c" anympi/lib/anympi/standard/libmpi_abi.so.1 -o old
old_glibc=("$sysroot/lib64/ld-linux-x86-64.so.2" --library-path
    "$sysroot/lib64:$outside/libgcc/lib:anympi/lib/anympi/standard")
use_backend mpich5
"${old_glibc[@]}" anympi/bin/anympi --version
prints 5.0.2 "$mpiexec" -n 2 "${old_glibc[@]}" ./old

# The other processor's, under its glibc 2.28 in the emulator.
once "$outside/libgcc-aarch64" conda_package "$outside/libgcc-aarch64" --platform linux-aarch64 --no-deps libgcc
mkdir foreign
tar -C foreign -xf anympi-*-aarch64.tar.gz
python3 -m zipfile -e anympi-*aarch64.whl foreign
for command in foreign/{anympi,anympi-*.data/data}/bin/anympi; do
    chmod +x "$command"
    qemu-aarch64 -L "$outside/glibc-aarch64/aarch64-conda-linux-gnu/sysroot" \
        -E "LD_LIBRARY_PATH=$outside/libgcc-aarch64/lib" "$command" --version
done

# The extra's MPI is found although the environment is not active and the machine has others.
pip_install() {
    python3 -m venv "$1"
    "$1/bin/python" -m pip install -q --disable-pip-version-check "$2"
}
pip_install from-wheel "$(echo anympi-*x86_64.whl)[mpich]"
prints 'MPICH 5' from-wheel/bin/anympi run -n 2 ./openmpi4
from-wheel/bin/anympi-cc "$root/examples/ring.c" -o standard
prints 'MPICH' from-wheel/bin/anympi run -n 2 ./standard

pip_install from-source "$(echo anympi-*.[0-9].tar.gz)[openmpi]"
prints 'Open MPI 5' from-source/bin/anympi run -n 2 ./mpich4
