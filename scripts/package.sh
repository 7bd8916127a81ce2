#!/usr/bin/env bash
# Makes a relocatable tarball and a wheel for glibc 2.28 and later, for each processor, and a source
# distribution. Needs micromamba, which fetches that glibc to link against.
#
#   scripts/package.sh FOLDER [PROCESSOR...]       on x86-64 the default is x86_64 and aarch64
set -euo pipefail
# shellcheck source=scripts/common.sh
source "$(dirname "$0")/common.sh"

[[ $# -ge 1 && -n $1 && $1 != -* ]] || fail "usage: scripts/package.sh FOLDER [PROCESSOR...]"
mkdir -p "$1"
folder=$(realpath "$1") processors=("${@:2}")
((${#processors[@]})) || mapfile -t processors < <(printf '%s\n' "$HOSTTYPE" aarch64 | uniq)
python_tools
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

for processor in "${processors[@]}"; do
    glibc=$outside/glibc-$processor compilers=(cc gfortran) tree=$work/$processor/anympi
    once "$glibc" conda_package "$glibc" --no-deps {sysroot_linux-"${processor#x86_}"=2.28,kernel-headers_linux-"${processor#x86_}"}
    [[ $processor == "$HOSTTYPE" ]] || { use_cross_tools && compilers=("$processor"-linux-gnu-{gcc,gfortran}); }
    sysroot=$glibc/$processor-conda-linux-gnu/sysroot
    mkdir -p "$work/$processor/bin"
    for compiler in "${compilers[@]}"; do
        real=$(command -v "$compiler") || continue
        printf '#!/usr/bin/env bash\nexec %q --sysroot=%q -B%q -L%q -Wl,--allow-shlib-undefined "$@"\n' \
            "$real" "$sysroot" "$sysroot/usr/lib64" "$sysroot/usr/lib64" >"$work/$processor/bin/$compiler"
        chmod +x "$work/$processor/bin/$compiler"
    done
    PATH=$work/$processor/bin:$PATH CARGO_TARGET_DIR=$target/portable OUTSIDE=$outside \
        "$root/scripts/install.sh" --target "$processor" "$tree"

    mapfile -t binaries < <(find "$tree" -type f \( -name '*.so' -o -name '*.so.*' -o -name anympi \))
    newest=$(readelf -V "${binaries[@]}" | grep -o 'GLIBC_[0-9.]*' | sort -V | tail -1)
    [[ $(printf '%s\n' "$newest" GLIBC_2.28 | sort -V | tail -1) == GLIBC_2.28 ]] || fail "it needs $newest"
    others=$(readelf -d "${binaries[@]}" | sed -n 's/.*NEEDED.*\[\(.*\)]/\1/p' |
        grep -Ev '^(ld-linux|lib(c|dl|m|pthread|rt|util|gcc_s|mpi.*)\.so)') && fail "it needs $others"

    "$tools/python" "$root/packaging/wheel_backend.py" "$tree" "$folder" "manylinux_2_28_$processor"
    cp "$root"/LICENSE-* "$tree"
    version=$(sed -n 's/^Version: //p' "$tree/lib/pkgconfig/anympi.pc")
    tar -C "$work/$processor" -cz anympi >"$folder/anympi-$version-$processor.tar.gz"
done
"$tools/python" "$root/packaging/wheel_backend.py" "$folder"
ls "$folder"/anympi-"$version"[-.]*
