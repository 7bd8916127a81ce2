#!/bin/sh
# Runs a command, and ends it with status 124 or 137 if it takes too long. Every test starts its jobs so.
#
#   scripts/timed.sh SECONDS COMMAND...
exec "$(command -pv timeout)" --kill-after 5 "$@"
