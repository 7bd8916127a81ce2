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

# front NAME SONAME: starts the folder that the following companions go into.
front() {
    folder=$stage/lib/anympi/$1 front=$2
    install -D "$built/libanympi_$1.so" "$folder/$front"
    ln -s "$front" "$folder/${front%.*}"
}

# companion SONAME SOURCE: one of the vendor's other libraries. Its RPATH keeps LD_LIBRARY_PATH from
# giving it the real MPI.
companion() {
    cc -shared -fPIC -O2 -Wall -Werror -o "$folder/$1" "$root/shim/companions/$2" \
        -Wl,-soname,"$1",--no-as-needed,--disable-new-dtags,-rpath,\$ORIGIN "$folder/$front"
}

front standard libmpi_abi.so.1
companion libmpi_abi.so.0 empty.c
"$built/anympi-generator" "$stage/include/anympi"
mv "$stage/include/anympi/modules.f90" "$stage"
if command -v "${FC:=gfortran}" >/dev/null; then
    "$FC" -shared -fPIC -O2 -ffree-line-length-none -J "$stage/include/anympi" "$stage/modules.f90" \
        -o "$folder/libmpifort_abi.so.1" -Wl,-soname,libmpifort_abi.so.1,-rpath,\$ORIGIN \
        -Wl,--no-as-needed "$folder/$front" -Wl,--as-needed
    ln -s libmpifort_abi.so.1 "$folder/libmpifort_abi.so"
    install "$root/scripts/wrappers/compiler.sh" "$stage/bin/anympi-fort"
fi
rm "$stage/modules.f90"

front mpich libmpi.so.12
for name in mpich mpicxx mpichcxx mpifort mpichfort; do companion "lib$name.so.12" empty.c; done

front openmpi libmpi.so.40
companion libmpi_cxx.so.40 openmpi_cxx.c
for name in mpifh usempi usempi_ignore_tkr usempif08; do companion "libmpi_$name.so.40" empty.c; done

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
