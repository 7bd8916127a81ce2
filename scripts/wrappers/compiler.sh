#!/usr/bin/env bash
# Compiles and links against anympi's standard ABI. It is installed under one name per language.
#
#   anympi-cc [-show] ARGUMENT...     -show prints the command and does not run it
set -euo pipefail

self=$(readlink -f "$0")
prefix=${self%/bin/*}
libraries=(-lmpi_abi)
case ${self##*/} in
anympi-c++) compiler=${ANYMPI_CXX:-c++} ;;
anympi-fort) compiler=${ANYMPI_FC:-gfortran} libraries=(-lmpifort_abi -lmpi_abi) ;;
*) compiler=${ANYMPI_CC:-cc} ;;
esac
# A compiler may be given with options, or behind a program such as ccache.
if [[ -x $compiler ]]; then command=("$compiler"); else read -ra command <<<"$compiler"; fi
command+=("-I$prefix/include/anympi")
if [[ ${self##*/} == anympi-fort ]]; then
    # shellcheck source=scripts/wrappers/fortran.sh
    source "$prefix/lib/anympi/fortran/wrapper.sh"
fi

show=false links=true
for argument in "$@"; do
    case $argument in
    -show) show=true && continue ;;
    -c | -E | -S | -M | -MM | -fsyntax-only | --version | -dumpversion) links=false ;;
    -v) (($# > 1)) || links=false ;;
    esac
    command+=("$argument")
done
if $links; then
    # Unlike an RPATH, a RUNPATH lets LD_LIBRARY_PATH choose another library with this ABI.
    folder=$prefix/lib/anympi/standard
    command+=("-L$folder" -Xlinker -rpath -Xlinker "$folder" '-Wl,--enable-new-dtags' "${libraries[@]}")
fi
$show || exec "${command[@]}"

# Build systems that read this know double quotes, and want them after -I and -L.
for index in "${!command[@]}"; do
    word=${command[index]} flag=
    [[ $word =~ ^[[:alnum:]_+=:,./@%-]+$ ]] && continue
    [[ $word == -[IL]* ]] && flag=${word:0:2} word=${word:2}
    for special in \\ '"' '$' '`'; do word=${word//"$special"/\\$special}; done
    command[index]=$flag\"$word\"
done
echo "${command[*]}"
