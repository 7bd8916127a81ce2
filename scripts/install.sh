#!/usr/bin/env bash
# Builds anympi and installs it under PREFIX, which can be moved afterwards. Needs cargo and cc.
# The Fortran modules are built in advance for gfortran, or $FC, if it is there.
#
#   scripts/install.sh [--target aarch64] PREFIX
#
# Building for another processor installs the tools for that, with apt and micromamba.
set -euo pipefail
# shellcheck source=scripts/common.sh
source "$(dirname "$0")/common.sh"

processor=$(uname -m) built=$target/release cargo=(cargo build) emulator=() cc=${CC:-cc}
if [[ ${1-} == --target ]]; then
    processor=${2-}
    shift 2 || true
fi
[[ $# == 1 && -n $1 && $1 != -* ]] || fail "usage: scripts/install.sh [--target aarch64] PREFIX"
prefix=$1 processor=${processor,,}
if [[ $processor != "$(uname -m)" ]]; then
    [[ $processor == aarch64 ]] || fail "cannot build for $processor on $(uname -m); the one other target is aarch64"
    use_cross_tools
    cc=aarch64-linux-gnu-gcc FC=${FC:-aarch64-linux-gnu-gfortran} emulator=(qemu-aarch64 -L /usr/aarch64-linux-gnu)
    cargo+=(--target aarch64-unknown-linux-gnu --target-dir "$target/cross")
    built=$target/cross/aarch64-unknown-linux-gnu/release
    export CARGO_TARGET_AARCH64_UNKNOWN_LINUX_GNU_LINKER=$cc FC
fi
command -v cargo >/dev/null || fail "cargo is not on PATH; install Rust 1.94 or later"

"${cargo[@]}" --quiet --release --locked --manifest-path "$root/Cargo.toml"

# The tree is put together elsewhere, so that a failure leaves PREFIX as it was.
stage=$(mktemp -d)
trap 'rm -rf "$stage"' EXIT
mkdir -p "$stage"/{bin,include/anympi,lib/pkgconfig}

"${emulator[@]}" "$built/anympi-generator" "$stage/include/anympi" >"$stage/files"
fortran=$stage/fortran
mv "$stage/include/anympi/fortran" "$stage"

declare -A fronts

# library FILE SOURCE [ARGUMENT...]
library() {
    $cc -shared -fPIC -O2 -Wall -Werror -o "$1" "$root/shim/companions/$2" -Wl,-soname,"${1##*/}" "${@:3}"
}

# The RPATH keeps LD_LIBRARY_PATH from giving a companion the real MPI.
beside=-Wl,--no-as-needed,--disable-new-dtags,-rpath,\$ORIGIN
while read -r name soname companions; do
    folder=$stage/lib/anympi/$name
    install -D "$built/libanympi_$name.so" "$folder/$soname"
    fronts[$name]=$folder/$soname
    ln -s "$soname" "$folder/${soname%.*}"
    for companion in $companions libanympi_forwarder.so; do
        source=empty.c
        [[ $companion != libmpi_cxx.* ]] || source=openmpi_cxx.c
        library "$folder/$companion" $source "$beside" "$folder/$soname"
    done
done <"$stage/files"

while read -r name abi soname companions; do
    folder=$stage/lib/anympi/$abi
    library "$folder/$soname" empty.c "$fortran/$name".{c,ld} "$built/libanympi_fortran.a" "$beside" "${fronts[$abi]}" \
        -Wl,--as-needed,--gc-sections,-s,-z,nodelete,-z,defs,--version-script,"$fortran/$name.map" -ldl -pthread
    for companion in $companions; do
        library "$folder/$companion" empty.c "$beside" "$folder/$soname" "${fronts[$abi]}"
    done
done <"$fortran/libraries"
ln -s libmpifort_abi.so.1 "$stage/lib/anympi/standard/libmpifort_abi.so"

folder=$stage/lib/anympi/fortran
install -m 644 "$fortran/mpif.h" "$stage/include/anympi"
install -D -m 644 -t "$folder" "$fortran"/{modules.f90,compilers}
install -m 644 "$root/scripts/wrappers/fortran.sh" "$folder/wrapper.sh"
install "$root/scripts/wrappers/compiler.sh" "$stage/bin/anympi-fort"
if command -v "${FC:=gfortran}" >/dev/null; then
    XDG_CACHE_HOME=$fortran ANYMPI_FC=$FC "$stage/bin/anympi-fort" -show >/dev/null
    if [[ -d $fortran/anympi ]]; then
        # Builds that do not use the wrapper look for them here.
        cp "$fortran"/anympi/*/*.mod "$stage/include/anympi"
        mv "$fortran"/anympi/* "$folder"
    fi
fi
rm -r "$stage/files" "$fortran"

# These folders are all that glibc may take $PLATFORM for.
folder=$stage/lib/anympi/auditor
platforms=("$processor") narrow_platforms=()
[[ $processor != x86_64 ]] || platforms+=(haswell xeon_phi) narrow_platforms=(i586 i686)
for platform in "${platforms[@]}"; do
    install -D "$built/libanympi_auditor.so" "$folder/$platform/libanympi_auditor.so"
done
for platform in "${narrow_platforms[@]}"; do
    mkdir "$folder/$platform"
    library "$folder/$platform/libanympi_auditor.so" idle_auditor.c -m32 -nostdlib
done
library "$folder/libanympi_placeholder.so" empty.c
install "$built/libanympi_tool_host.so" "$folder"

install -m 644 "$root"/shim/{anympi,mpi-ext}.h "$stage/include/anympi"
install "$built/anympi" "$stage/bin"
for name in anympi-cc anympi-c++; do
    install "$root/scripts/wrappers/compiler.sh" "$stage/bin/$name"
done
"${emulator[@]}" "$built/anympi" man-pages "$stage/share/man/man1"
sed "s/@VERSION@/$("${emulator[@]}" "$built/anympi" --version | cut -d' ' -f2)/" \
    "$root/scripts/wrappers/anympi.pc.in" >"$stage/lib/pkgconfig/anympi.pc"
"$root/scripts/lay-out-prefix.sh" "$stage"

# Running programs keep the files that they have mapped, since each is removed and not written into.
mkdir -p "$prefix"
cp -RP --remove-destination "$stage"/* "$prefix/"
