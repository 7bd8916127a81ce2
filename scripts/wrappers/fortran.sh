# shellcheck shell=bash disable=SC2154
# Sourced by the wrapper, to add what this Fortran compiler needs to `command` and `libraries`.

# With mpif.h, one procedure gets buffers of many types, which gfortran refuses since version 10.
if [[ $("${command[@]}" -dumpversion) =~ ^[1-9][0-9] ]]; then
    command+=(-fallow-argument-mismatch)
fi
