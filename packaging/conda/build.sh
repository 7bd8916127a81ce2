#!/usr/bin/env bash
set -euo pipefail
scripts/install.sh "$PREFIX"

# conda's compilers add a run path into the build's own folder, which anyone may make again on a user's machine.
while IFS= read -rd '' file; do
    case $(patchelf --print-rpath "$file" 2>/dev/null) in
    \$ORIGIN:*) patchelf --force-rpath --set-rpath \$ORIGIN "$file" ;;
    /*) patchelf --remove-rpath "$file" ;;
    esac
done < <(find "$PREFIX/bin/anympi" "$PREFIX/lib/anympi" -type f -print0)
