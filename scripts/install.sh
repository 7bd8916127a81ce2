#!/usr/bin/env bash
# Builds anympi and installs it under PREFIX, which can be moved afterwards. Needs cargo and cc.
# The Fortran modules are built if gfortran, or $FC, is there.
#
#   scripts/install.sh PREFIX
set -euo pipefail
# shellcheck source=scripts/common.sh
source "$(dirname "$0")/common.sh"

[[ $# == 1 && -n $1 && $1 != -* ]] || fail "usage: scripts/install.sh PREFIX"
command -v cargo >/dev/null || fail "cargo is not on PATH; install Rust 1.95 or later"
prefix=$1 built=$target/release

cargo build --quiet --release --locked --manifest-path "$root/Cargo.toml"

# The tree is put together elsewhere, so that a failure leaves PREFIX as it was.
stage=$(mktemp -d)
trap 'rm -rf "$stage"' EXIT
mkdir -p "$stage"/{bin,include/anympi,lib/pkgconfig}

"$built/anympi-generator" "$stage/include/anympi" >"$stage/files"
mv "$stage/include/anympi/modules.f90" "$stage"

# library FILE SOURCE [ARGUMENT...]
library() {
    cc -shared -fPIC -O2 -Wall -Werror -o "$1" "$root/shim/companions/$2" -Wl,-soname,"${1##*/}" "${@:3}"
}

while read -r name soname companions; do
    folder=$stage/lib/anympi/$name
    install -D "$built/libanympi_$name.so" "$folder/$soname"
    ln -s "$soname" "$folder/${soname%.*}"
    for companion in $companions libanympi_forwarder.so; do
        source=empty.c
        [[ $companion != libmpifort_abi.* ]] || continue
        [[ $companion != libmpi_cxx.* ]] || source=openmpi_cxx.c
        # The RPATH keeps LD_LIBRARY_PATH from giving a companion the real MPI.
        library "$folder/$companion" $source -Wl,--no-as-needed,--disable-new-dtags,-rpath,\$ORIGIN "$folder/$soname"
    done
done <"$stage/files"

folder=$stage/lib/anympi/standard
if command -v "${FC:=gfortran}" >/dev/null; then
    "$FC" -shared -fPIC -O2 -ffree-line-length-none -J "$stage/include/anympi" "$stage/modules.f90" \
        -o "$folder/libmpifort_abi.so.1" -Wl,-soname,libmpifort_abi.so.1,-rpath,\$ORIGIN \
        -Wl,--no-as-needed "$folder/libmpi_abi.so.1" -Wl,--as-needed
    ln -s libmpifort_abi.so.1 "$folder/libmpifort_abi.so"
    install "$root/scripts/wrappers/compiler.sh" "$stage/bin/anympi-fort"
    install -D -m 644 "$root/scripts/wrappers/fortran.sh" "$stage/lib/anympi/fortran/wrapper.sh"
fi
rm "$stage"/{files,modules.f90}

# These folders are all that glibc may take $PLATFORM for.
folder=$stage/lib/anympi/auditor
for platform in x86_64 haswell xeon_phi; do
    install -D "$built/libanympi_auditor.so" "$folder/$platform/libanympi_auditor.so"
done
for platform in i586 i686; do
    mkdir "$folder/$platform"
    library "$folder/$platform/libanympi_auditor.so" idle_auditor.c -m32 -nostdlib
done
library "$folder/libanympi_placeholder.so" empty.c

install -m 644 "$root/shim/anympi.h" "$stage/include/anympi"
install "$built/anympi" "$stage/bin"
for name in anympi-cc anympi-c++; do
    install "$root/scripts/wrappers/compiler.sh" "$stage/bin/$name"
done
sed "s/@VERSION@/$("$built/anympi" --version | cut -d' ' -f2)/" \
    "$root/scripts/wrappers/anympi.pc.in" >"$stage/lib/pkgconfig/anympi.pc"

# Running programs keep the files that they have mapped, since each is removed and not written into.
mkdir -p "$prefix"
cp -RP --remove-destination "$stage"/* "$prefix/"
