#!/usr/bin/env bash
# Makes a relocatable tarball and a wheel that run on glibc 2.28 and later. Needs micromamba, which
# fetches that glibc to link against.
#
#   scripts/package.sh FOLDER
set -euo pipefail
# shellcheck source=scripts/common.sh
source "$(dirname "$0")/common.sh"

[[ $# == 1 && -n $1 && $1 != -* ]] || fail "usage: scripts/package.sh FOLDER"
mkdir -p "$1"
once "$outside/glibc" conda_package "$outside/glibc" sysroot_linux-64=2.28
python_tools
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

sysroot=$outside/glibc/x86_64-conda-linux-gnu/sysroot
mkdir "$work/bin"
for compiler in cc gfortran; do
    real=$(command -v $compiler) || continue
    printf '#!/usr/bin/env bash\nexec %q --sysroot=%q -B%q -L%q -Wl,--allow-shlib-undefined "$@"\n' \
        "$real" "$sysroot" "$sysroot/usr/lib64" "$sysroot/usr/lib64" >"$work/bin/$compiler"
    chmod +x "$work/bin/$compiler"
done
PATH=$work/bin:$PATH CARGO_TARGET_DIR=$target/portable "$root/scripts/install.sh" "$work/anympi"

mapfile -t binaries < <(find "$work/anympi" -type f \( -name '*.so.*' -o -name anympi \))
newest=$(objdump -T "${binaries[@]}" | grep -o 'GLIBC_[0-9.]*' | sort -V | tail -1)
[[ $(printf '%s\n' "$newest" GLIBC_2.28 | sort -V | tail -1) == GLIBC_2.28 ]] || fail "it needs $newest"
others=$(objdump -p "${binaries[@]}" | awk '$1 == "NEEDED" { print $2 }' |
    grep -Ev '^(ld-linux|lib(c|dl|m|pthread|rt|util|gcc_s|gfortran|mpi|mpi_abi)\.so)') && fail "it needs $others"

"$tools/python" "$root/packaging/wheel_backend.py" "$work/anympi" "$1" manylinux_2_28_x86_64
cp "$root"/LICENSE-* "$work/anympi"
version=$("$work/anympi/bin/anympi" --version | cut -d' ' -f2)
tar -C "$work" -cz anympi >"$1/anympi-$version-x86_64.tar.gz"
ls "$1"/anympi-"$version"-*
