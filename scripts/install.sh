#!/usr/bin/env bash
# Builds anympi and installs it under PREFIX, which can be moved afterwards. Needs cargo and cc.
#
#   scripts/install.sh PREFIX
set -euo pipefail
# shellcheck source=scripts/common.sh
source "$(dirname "$0")/common.sh"

[[ $# == 1 && -n $1 && $1 != -* ]] || fail "usage: scripts/install.sh PREFIX"
command -v cargo >/dev/null || fail "cargo is not on PATH; install Rust 1.95 or later"
prefix=$1 built=$target/release
mkdir -p "$prefix/bin" "$prefix/include/anympi"

cargo build --quiet --release --locked --manifest-path "$root/Cargo.toml"

# install(1) replaces a file where cp would write into it, under programs that are running.
standard=$prefix/lib/anympi/standard
install -D "$built/libanympi_standard.so" "$standard/libmpi_abi.so.1"
ln -sf libmpi_abi.so.1 "$standard/libmpi_abi.so"

"$built/anympi-generator" >"$prefix/include/anympi/mpi.h"
for name in anympi-cc anympi-c++; do
    install "$root/scripts/wrappers/compiler.sh" "$prefix/bin/$name"
done
