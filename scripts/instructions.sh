#!/usr/bin/env bash
# Counts the instructions that each front adds per iteration, and fails if one passes its budget.
# The counts do not depend on what else the machine is doing.
#
#   scripts/instructions.sh [--as-binding | --fortran] [BACKEND...]       the default is mpich4 and openmpi4
#
# --as-binding runs under MPI_THREAD_MULTIPLE and MPI_ERRORS_RETURN, after a fill-in has finished.
# --fortran compares the mpi and mpi_f08 modules with the backend's own, and array sections with MPICH's.
set -euo pipefail
# shellcheck source=scripts/common.sh
source "$(dirname "$0")/common.sh"

patterns=(rank send send_user recv allreduce isend_wait window)
standard_budgets=(7 14 12 40 12 34 2000)
vendor_budgets=(10 24 22 50 30 70 4200)
calls=(1 1 1 1 1 2 65) statuses=(0 0 0 1 0 0 64) send_buffers=(0 0 0 0 1 0 0)
iterations=500 manner=plain languages=(C)
[[ ${1-} != --as-binding ]] || {
    manner=binding standard_budgets=(14 22 20 46 22 48 2800) vendor_budgets=(16 28 28 55 37 84 4500)
    shift
}
[[ ${1-} != --fortran ]] || { languages+=(mpi mpi_f08) && shift; }
(($#)) || set -- mpich4 openmpi4

debian_packages valgrind
install_anympi
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

build() (
    [[ $2 != C ]] || { compile_for "$1" -O2 "$root"/benches/{count,patterns}.c -o "$3" && exit; }
    [[ $2 != others ]] || { compile_for "$1" -O2 "$root"/benches/{count,others}.c -o "$3" && exit; }
    mpifort=$anympi/bin/anympi-fort
    [[ $1 == standard ]] || use_backend "$1"
    cc -O2 -Wall -Werror -c "$root/benches/count.c" -o "$3.o"
    "$mpifort" -O2 -ffree-line-length-none "-DUSE_$2" -J "$work" "$root/benches/patterns.F90" "$3.o" -o "$3"
)

# count BUILDER LANGUAGE [VARIABLE=VALUE...]: prints the instructions per iteration of each pattern.
count() {
    local program=$work/$1-$2 part
    [[ -e $program ]] || build "$1" "$2" "$program"
    "$timed" 300 env "${@:3}" valgrind -q --tool=callgrind --toggle-collect=counted \
        --dump-after=counted --callgrind-out-file="$work/dump" \
        "$program" $manner "$iterations" "${patterns[@]}" >"$work/log" 2>&1 ||
        fail "the patterns failed for $1: $(cat "$work/log")"
    for part in $(seq ${#patterns[@]}); do
        awk -v n="$iterations" '/^totals:/ { printf "%.0f ", $2 / n }' "$work/dump.$part"
    done
}

row() {
    printf '| %-34s' "$1"
    printf '| %10s ' "${@:2}"
    echo '|'
}

# compare TITLE NATIVE COUNTS: prints a row, and leaves its figures in `added`.
compare() {
    local index native
    read -ra native <<<"$2"
    read -ra added <<<"$3"
    for index in "${!patterns[@]}"; do added[index]=$((added[index] - native[index])); done
    row "$1" "${added[@]}"
}

# hold TITLE NATIVE FRONT BUILDER LANGUAGE: counts through a front on the backend in use, against `budgets`.
hold() {
    local index counts
    counts=$(count "$4" "$5" "ANYMPI_BACKEND=$library" "LD_LIBRARY_PATH=$anympi/lib/anympi/$3")
    compare "$1" "$2" "$counts"
    for index in "${!patterns[@]}"; do
        ((added[index] <= budgets[index])) || over+=("${patterns[index]} ($1)")
        [[ $5 == mpi* ]] || ((added[index] > 0)) || fail "no front was counted for $1"
    done
}

# judge FRONT BUILDER BUDGET...: counts on the backend in use, in each language.
judge() {
    local budgets=("${@:3}") language index name
    for index in "${!patterns[@]}"; do
        # The standard leaves the private part of a status open, so such a backend's is cleared first and tested afterwards.
        [[ $family != standard ]] || ((budgets[index] += 9 * statuses[index]))
        # MPICH's MPI_IN_PLACE is another, which takes a test and a branch.
        [[ $family != mpich || $1 != standard ]] || ((budgets[index] += 2 * send_buffers[index]))
    done
    for language in "${languages[@]}"; do
        name="$1 over $backend"
        [[ $language == C ]] || name+=", $language"
        [[ -n ${natives[$language]-} ]] || natives[$language]=$(count "$backend" "$language")
        hold "$name" "${natives[$language]}" "$1" "$2" "$language"
        [[ $language != C ]] ||
            for index in "${!patterns[@]}"; do budgets[index]=$((added[index] + calls[index] * 15)); done
    done
}

# Each takes at most 1.2 times the instructions of MPICH's own.
judge_sections() {
    local patterns=(section_10 put_10 section_1000000 put_1000000) iterations=30 native ours index ratios=()
    read -ra native < <(count mpich4 mpi_f08) || true
    read -ra ours < <(count standard mpi_f08 "ANYMPI_BACKEND=$library") || true
    for index in "${!patterns[@]}"; do
        ratios+=("$((100 * ours[index] / native[index]))%")
        ((10 * ours[index] <= 12 * native[index])) || over+=("${patterns[index]}")
    done
    row 'of the instructions of MPICH 4.0' "${patterns[@]}"
    row 'standard over mpich4, mpi_f08' "${ratios[@]}"
}

# Open MPI 4.1 has none of MPI 4, so these are fill-ins there.
judge_others() {
    local patterns=(isendrecv partitioned waitany_1000 alltoallv_c group vector_type {alltoallw,translate,testall}_{6,60}
        alltoallv_c_600)
    local native budgets
    native=$(count openmpi4 others)
    row 'over openmpi4' "${patterns[@]}"
    # shellcheck disable=SC2086
    row natively $native
    budgets=(388 680 18000 140 60 290 620 1350 200 900 170 450 10400)
    hold 'added by the standard front' "$native" standard standard others
    budgets=(535 900 30000 180 140 440 670 1700 205 910 205 1150 10500)
    hold 'added by the mpich front' "$native" mpich mpich4 others
}

row 'added instructions' "${patterns[@]}"
over=()
for backend; do
    use_backend "$backend"
    declare -A natives=()
    judge standard standard "${standard_budgets[@]}"
    [[ $family == mpich ]] || judge mpich mpich4 "${vendor_budgets[@]}"
    [[ $family == openmpi ]] || judge openmpi openmpi4 "${vendor_budgets[@]}"
    if [[ $backend == mpich5 ]]; then
        counts=$(count mpich5-abi C)
        compare "MPICH 5's own standard ABI" "${natives[C]}" "$counts"
    fi
done
[[ $manner == binding || " $* " != *' openmpi4 '* ]] || { use_backend openmpi4 && judge_others; }
[[ ${languages[-1]} == C ]] || { use_backend mpich4 && judge_sections; }
((${#over[@]} == 0)) || fail "not within the budget: ${over[*]}"
