#!/usr/bin/env bash
# Counts the instructions that each front adds per iteration, and fails if one passes its budget.
# The counts do not depend on what else the machine is doing.
#
#   scripts/instructions.sh [--as-binding] [BACKEND...]       the default is mpich4 and openmpi4
set -euo pipefail
# shellcheck source=scripts/common.sh
source "$(dirname "$0")/common.sh"

patterns=(rank send send_user recv allreduce isend_wait window)
standard_budgets=(12 24 20 48 26 56 3000)
vendor_budgets=(20 38 36 65 48 100 5500)
iterations=500 manner=plain
[[ ${1-} != --as-binding ]] || { manner=binding && shift; }
(($#)) || set -- mpich4 openmpi4

debian_packages valgrind
install_anympi
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

# count BUILDER [VARIABLE=VALUE...]: prints the instructions per iteration of each pattern.
count() {
    local program=$work/$1 part
    [[ -e $program ]] || compile_for "$1" -O2 "$root"/benches/{count,patterns}.c -o "$program"
    timeout 300 env "${@:2}" valgrind -q --tool=callgrind --toggle-collect=counted \
        --dump-after=counted --callgrind-out-file="$work/dump" \
        "$program" $manner $iterations "${patterns[@]}" >"$work/log" 2>&1 ||
        fail "the patterns failed for $1: $(cat "$work/log")"
    for part in $(seq ${#patterns[@]}); do
        awk -v n=$iterations '/^totals:/ { printf "%.0f ", $2 / n }' "$work/dump.$part"
    done
}

row() {
    printf '| %-28s' "$1"
    printf '| %10s ' "${@:2}"
    echo '|'
}

# added TITLE COUNTS: prints a row, and leaves its figures in `added`.
added() {
    local index
    read -ra added <<<"$2"
    for index in "${!patterns[@]}"; do added[index]=$((added[index] - native[index])); done
    row "$1" "${added[@]}"
}

row 'added instructions' "${patterns[@]}"
over=()
for backend; do
    use_backend "$backend"
    counts=$(count "$backend")
    read -ra native <<<"$counts"
    # The vendor front is the other family's.
    other=openmpi4 other_front=openmpi
    [[ $family != openmpi ]] || other=mpich4 other_front=mpich
    for front in standard $other_front; do
        builder=$other budgets=("${vendor_budgets[@]}")
        [[ $front != standard ]] || builder=standard budgets=("${standard_budgets[@]}")
        counts=$(count $builder "ANYMPI_BACKEND=$library" "LD_LIBRARY_PATH=$anympi/lib/anympi/$front")
        added "$front over $backend" "$counts"
        for index in "${!patterns[@]}"; do
            ((added[index] > 0 && added[index] <= budgets[index])) ||
                over+=("${patterns[index]} ($front over $backend)")
        done
    done
    if [[ $backend == mpich5 ]]; then
        counts=$(count mpich5-abi)
        added "MPICH's own standard ABI" "$counts"
    fi
done
((${#over[@]} == 0)) || fail "not within the budget: ${over[*]}"
