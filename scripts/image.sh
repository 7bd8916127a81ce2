#!/usr/bin/env bash
# Unpacks a small root file system of a Debian release if need be, and prints its folder. It has a shell, the
# usual commands and these packages with all that they depend on, but no cache for the dynamic loader.
#
#   scripts/image.sh RELEASE [PACKAGE...]
set -euo pipefail
# shellcheck source=scripts/common.sh
source "$(dirname "$0")/common.sh"

release=${1:?usage: scripts/image.sh RELEASE [PACKAGE...]}
folder=$outside/images/$(IFS=_ && echo "$*")

unpack() (
    mkdir -p "$folder"/{archives/partial,root/usr/{bin,sbin,lib,lib64}} && cd "$folder" || exit
    for name in bin sbin lib lib64; do ln -s "usr/$name" "root/$name"; done
    other_debian deb "$release" install --download-only --no-install-recommends dash coreutils grep "$@" || exit
    for package in archives/*.deb; do
        dpkg-deb --fsys-tarfile "$package" | tar -x --keep-directory-symlink --exclude ./usr/share/doc -C root || exit
    done
    rm -r archives lists state
)

once "$folder" unpack "${@:2}"
echo "$folder/root"
