#!/usr/bin/env bash
# Adds to a tree of scripts/install.sh what `anympi prefix` shows to build systems, and the folder of
# launchers that `anympi run` puts on PATH.
#
#   scripts/lay-out-prefix.sh TREE
set -euo pipefail

wrappers=$(dirname "$0")/wrappers tree=$(realpath "$1")
# A front knows its tree by the folder above its own, so these stand beside the fronts' folders.
prefix=$tree/lib/anympi
mkdir -p "$prefix"/{bin,include,launchers,lib/pkgconfig}

# A wheel cannot hold links, so the scripts are copies.
for name in {bin,launchers}/{mpiexec,mpirun}; do install "$wrappers/mpiexec.sh" "$prefix/$name"; done
compilers=(mpicc mpicxx mpic++ mpiCC)
[[ ! -e $tree/bin/anympi-fort ]] || compilers+=(mpifort mpif90 mpif77)
for name in "${compilers[@]}"; do install "$wrappers/compiler.sh" "$prefix/bin/$name"; done

ln -sr "$tree"/include/anympi/* "$prefix/include"
ln -sr "$prefix"/standard/*_abi.so.1 "$prefix/lib"
for library in "$prefix"/lib/*.so.1; do
    name=${library##*/}
    # Without the plain name, -lmpi would find the system's MPI.
    ln -s "$name" "${library%.1}"
    ln -s "$name" "$prefix/lib/${name%_abi.so.1}.so"
done

# package WRAPPER NAME...: Meson and many Makefiles ask pkg-config for a vendor's name before they try a wrapper.
package() {
    local name facts
    facts="Name: MPI
Description: The MPI 5.0 standard ABI, through anympi
Version: 5.0.0
Cflags: $("$prefix/bin/$1" --showme:compile)
Libs: $("$prefix/bin/$1" --showme:link)"
    for name in "${@:2}"; do
        # shellcheck disable=SC2016
        printf '%s\n' 'prefix=${pcfiledir}/../../../..' "${facts//"$tree"/'${prefix}'}" >"$prefix/lib/pkgconfig/$name.pc"
    done
}
package mpicc mpi mpi-c mpi-cxx ompi ompi-c ompi-cxx mpich
if command -v "${FC:=gfortran}" >/dev/null; then ANYMPI_FC=$FC package mpifort mpi-fort ompi-fort; fi
