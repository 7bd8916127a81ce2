#!/usr/bin/env bash
# Unpacks Debian 11's glibc 2.31 if need be, and prints the folder of its loader and libraries.
set -euo pipefail
# shellcheck source=scripts/common.sh
source "$(dirname "$0")/common.sh"

folder=$outside/glibc-2.31

unpack() (
    mkdir -p "$folder" && cd "$folder" || exit
    other_debian deb bullseye download libc6 && dpkg-deb -x libc6_*.deb .
)

once "$folder" unpack
echo "$folder/lib/x86_64-linux-gnu"
