#!/usr/bin/env bash
# Sends CUDA memory through each front over two CUDA-aware MPIs, and shows the latency beside native.
#
#   scripts/gpu.sh               on a machine with an NVIDIA card, micromamba and a network
#   scripts/gpu.sh bundle FILE   packs all that a node needs into a .tar.xz of under 60 MB
#
# On a node with no network, unpack that and run anympi-gpu/scripts/gpu.sh. The node needs NVIDIA's driver,
# and a glibc as new as that of the machine that packed it.
set -euo pipefail
# shellcheck source=scripts/common.sh
source "$(dirname "$0")/common.sh"

gpu_backends=(openmpi5-cuda mvapich-cuda)
fronts=(standard mpich openmpi)

# copy_backend FOLDER: the launcher, the library and its plugins, with what they link from their prefix.
copy_backend() (
    shopt -s nullglob
    mkdir -p "$1"
    cd "${library%/lib/*}"
    files=("$library" bin/{mpiexec*,hydra_pmi_prox[y],prte*} lib/libgfortran.so.5 lib/{openmpi,pmix}/*.so
        lib/ucx/libuc[mt]_c{uda,ma}.so.[0])
    linked=$(ldd "${files[@]}" | sed -n 's/.* => \(.*\) (0x.*/\1/p')
    printf '%s\n' "${files[@]}" "$linked" | xargs -d '\n' realpath -sm --relative-base="$PWD" | grep -v ^/ |
        sort -u | xargs -d '\n' cp -L --parents -t "$1"
    for data in share/{openmpi,pmix,prte} etc/prte*; do [[ ! -e $data ]] || cp -r --parents "$data" "$1"; done
    printf '%s\n' "$release" "${library##*/}" >"$1/facts"
)

# build_programs FOLDER BUILDER [FORTRAN_COMPILER]
build_programs() {
    local sources=$root/tests/programs
    mkdir -p "$1"
    cc -O2 -Wall -Werror -c "$sources/suite/memory.c" -o "$1/memory.o"
    # A CUDA-aware library may link the driver, which this machine need not have.
    local rest=("$1/memory.o" -O2 '-Wl,--allow-shlib-undefined')
    compile_for "$2" "$sources"/suite/{main,buffers}.c "${rest[@]}" -o "$1/buffers"
    compile_for "$2" "$root/benches/gpu_latency.c" "${rest[@]}" -o "$1/latency"
    [[ -z ${3-} ]] || "$3" "$sources/buffers.F90" "${rest[@]}" -o "$1/fortran"
}

# gather FOLDER
gather() {
    install_anympi
    mkdir -p "$1/scripts"
    cp "$root"/scripts/{gpu,common,timed}.sh "$1/scripts"
    cp -a "$anympi" "$1/anympi"
    for backend in "${gpu_backends[@]}"; do
        use_backend "$backend"
        copy_backend "$1/backends/$backend"
        build_programs "$1/programs/$backend" "$backend"
    done
    build_programs "$1/programs/standard" standard "$anympi/bin/anympi-fort"
    use_backend mpich4 && build_programs "$1/programs/mpich" mpich5 "$mpifort"
    use_backend openmpi4 && build_programs "$1/programs/openmpi" openmpi5 "$mpifort"
}

# launch FRONT PROGRAM [ARGUMENT...]: on 2 ranks of the backend in use, which must say that it ran. The
# front "native" is the backend alone. What was printed is left in `output`.
launch() {
    local command=("$root/anympi/bin/anympi" run --abi "$1" --mpi "$library" "$root/programs/$1/$2")
    [[ $1 != native ]] || command=("$root/programs/$backend/$2")
    output=$("$timed" 60 "$prefix/bin/mpiexec" -n 2 env "LD_LIBRARY_PATH=$prefix/lib:${LD_LIBRARY_PATH-}" \
        "${command[@]}" "${@:3}" 2>&1 </dev/null | tr -d '\0') &&
        [[ $output == *"ran on 2 ranks: "*"$release"* ]] && [[ $1 == native || $output == *"anympi 0."* ]]
}

# check_cases FRONT: a case is excused if the same cases, run natively, end in the same words.
check_cases() {
    local skipped=() cases ours passed
    until launch "$1" buffers "${skipped[@]}"; do
        ours=$output
        mapfile -t cases < <(sed -n 's/^case //p' <<<"$ours")
        ((${#cases[@]})) || fail "the $1 front does not start on $backend: $ours"
        if launch native buffers "${cases[@]}" || [[ ${output##*case } != "${ours##*case }" ]]; then
            fail "${cases[-1]} fails through the $1 front on $backend: $ours"
        fi
        skipped+=("-${cases[-1]}")
    done
    passed=$(grep -c '^case ' <<<"$output")
    launch "$1" fortran || fail "Fortran fails through the $1 front on $backend: $output"
    echo "$1 front: $passed cases in C pass, and Fortran does${skipped[*]:+; these fail natively too:}" \
        "${skipped[@]#-}"
}

show_latencies() {
    echo "microseconds for 8 bytes within a rank, 8 bytes between ranks and 1 MB, with the ratio to native"
    for _ in 1 2 3; do
        for front in native "${fronts[@]}"; do
            launch "$front" latency || fail "the latency of $front on $backend was not measured: $output"
            [[ $output == *"latency 1 "* ]] || fail "$front on $backend denies CUDA support: $output"
            sed -n "s/^latency 1/$front/p" <<<"$output"
        done
    done | awk -v rows="native ${fronts[*]}" '
        { for (i = 2; i <= 4; i++) if (!(($1, i) in least) || $i < least[$1, i]) least[$1, i] = $i }
        END {
            count = split(rows, name)
            for (row = 1; row <= count; row++) {
                printf "%-9s", name[row]
                for (i = 2; i <= 4; i++) printf "%10.2f (%.3f)", least[name[row], i], least[name[row], i] / least["native", i]
                print ""
            }
        }'
}

# check_backend NAME [VARIABLE=VALUE...]
check_backend() (
    backend=$1 prefix=$root/backends/$1
    { read -r release && read -r library; } <"$prefix/facts"
    library=$prefix/lib/$library
    export "${@:2}" TEST_MEMORY=cuda UCX_TLS=self,sm,cuda_copy,cuda_ipc UCX_MODULE_DIR="$prefix/lib/ucx"
    export OMPI_MCA_coll=^ucc OPAL_PREFIX="$prefix" PRTE_PREFIX="$prefix" PMIX_PREFIX="$prefix"
    echo "== $backend $release, with ${*:2}"
    for front in "${fronts[@]}"; do check_cases "$front"; done
    show_latencies
)

run_gathered() {
    nvidia-smi --query-gpu=name,driver_version --format=csv,noheader || fail "there is no NVIDIA card"
    check_backend openmpi5-cuda OMPI_MCA_btl=self,smcuda
    check_backend openmpi5-cuda OMPI_MCA_pml=ucx OMPI_MCA_pml_ucx_tls=any OMPI_MCA_pml_ucx_devices=any
    check_backend mvapich-cuda MVP_ENABLE_GPU=1 MVP_CH4_NETMOD=ucx
}

if [[ $# == 0 && -d $root/programs ]]; then
    run_gathered
    exit
fi
[[ $# == 0 || ($# == 2 && $1 == bundle) ]] || fail "usage: scripts/gpu.sh [bundle FILE]"
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
gather "$work/anympi-gpu"
if (($#)); then
    # The two backends share many libraries.
    hardlink -qc "$work/anympi-gpu/backends"
    tar -C "$work" -c anympi-gpu | xz -T0 >"$2"
    size=$(stat -c %s "$2")
    ((size < 60000000)) || fail "$2 has $size bytes, which is over 60 MB"
    echo "$2: $((size / 1000000)) MB"
else
    "$work/anympi-gpu/scripts/gpu.sh"
fi
