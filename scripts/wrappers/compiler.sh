#!/usr/bin/env bash
# Compiles and links against anympi's standard ABI. It is installed under several names for each language.
# It also answers the questions that build systems ask of MPICH's wrappers and of Open MPI's, such as -show,
# -compile-info and --showme:link, and then runs nothing.
set -euo pipefail

self=$(readlink -f "$0")
prefix=${self%/bin/*}
if [[ ${self##*/} != anympi-* ]]; then
    prefix=${prefix%/lib/anympi}
    # Builds choose the compiler behind a vendor's wrapper by these.
    : "${ANYMPI_CC:=${MPICH_CC:-${OMPI_CC-}}}" "${ANYMPI_CXX:=${MPICH_CXX:-${OMPI_CXX-}}}" \
        "${ANYMPI_FC:=${MPICH_FC:-${OMPI_FC-}}}"
fi
libraries=(-lmpi_abi)
case ${self##*/} in
anympi-c++ | mpicxx | mpic++ | mpiCC) language=C++ compiler=${ANYMPI_CXX:-c++} ;;
anympi-fort | mpif*) language=Fortran compiler=${ANYMPI_FC:-gfortran} libraries=(-lmpifort_abi -lmpi_abi) ;;
*) language=C compiler=${ANYMPI_CC:-cc} ;;
esac

question='' links=true arguments=()
for argument in "$@"; do
    case $argument in
    -cc=* | -cxx=* | -CC=* | -fc=* | -f90=* | -f77=*) compiler=${argument#*=} && continue ;;
    -show | -showme | --showme | -link[-_]info) question=all && continue ;;
    -compile[-_]info) question=all links=false && continue ;;
    -showme:* | --showme:*) question=${argument#*:} && continue ;;
    -show-compile-info) question=compile && continue ;;
    -show-link-info) question='link' && continue ;;
    -c | -E | -S | -M | -MM | -fsyntax-only | --version | -dumpversion) links=false ;;
    -v) (($# > 1)) || links=false ;;
    esac
    arguments+=("$argument")
done

# A compiler may be given with options, or behind a program such as ccache.
if [[ -x $compiler ]]; then command=("$compiler"); else read -ra command <<<"$compiler"; fi
length=${#command[@]}
command+=("-I$prefix/include/anympi")
if [[ $language == Fortran ]]; then
    # shellcheck source=scripts/wrappers/fortran.sh
    source "$prefix/lib/anympi/fortran/wrapper.sh"
fi
# Unlike an RPATH, a RUNPATH lets LD_LIBRARY_PATH choose another library with this ABI.
folder=$prefix/lib/anympi/standard
run_path=("-Wl,-rpath,$folder")
# Build systems understand the first form, and only the second can hold a comma.
[[ $folder != *[,\ ]* ]] || run_path=(-Xlinker -rpath -Xlinker "$folder")
linking=("-L$folder" "${run_path[@]}" '-Wl,--enable-new-dtags' "${libraries[@]}")

# Keeps those of the words that start with $1, without that.
only() {
    local word
    for word in "${@:2}"; do [[ $word != "$1"* ]] || words+=("${word#"$1"}"); done
}

words=()
case $question in
'' | all)
    words=("${command[@]}" "${arguments[@]}")
    ! $links || words+=("${linking[@]}")
    ;;
command) words=("${command[@]:0:length}") ;;
compile) words=("${command[@]:length}") ;;
link) words=("${linking[@]}") ;;
incdirs) only -I "${command[@]}" ;;
libdirs) only -L "${linking[@]}" ;;
libs) only -l "${linking[@]}" ;;
# Meson takes the first number for MPI's version.
version) exec echo "${self##*/}: MPI 5.0.0 through $("$prefix/bin/anympi" --version) (Language: $language)" ;;
*)
    echo "${self##*/}: --showme takes command, compile, link, incdirs, libdirs, libs or version, not $question" >&2
    exit 1
    ;;
esac
[[ $question ]] || exec "${words[@]}"

# Build systems that read this know double quotes, and want them after -I and -L.
for index in "${!words[@]}"; do
    word=${words[index]} flag=
    [[ $word =~ ^[[:alnum:]_+=:,./@%-]+$ ]] && continue
    [[ $word == -[IL]* ]] && flag=${word:0:2} word=${word:2}
    for special in \\ '"' '$' '`'; do word=${word//"$special"/\\$special}; done
    words[index]=$flag\"$word\"
done
printf '%s\n' "${words[*]}"
