# shellcheck shell=bash disable=SC2154
# Sourced by the wrapper, to add what this Fortran compiler needs to `command` and `libraries`. No compiler reads
# another's modules, so each gets its own on first use.

sources=$prefix/lib/anympi/fortran
fortran=("${command[@]:0:${#command[@]}-1}")
# Such options as -fdefault-real-8 must not shape the modules.
for word in "${fortran[@]}"; do [[ $word == -[fi]* ]] || plain+=("$word"); done
version=$("${fortran[@]}" --version) || exit

# build_modules FOLDER: other builds may be doing the same, so the folder appears whole.
build_modules() (
    mkdir -p "${1%/*}" && work=$(mktemp -d "$1.XXXXXX") || exit
    trap 'rm -rf "$work"' EXIT
    read -ra options <<<"$module_flags"
    "${plain[@]}" -c -fPIC -O1 "${options[@]}" "$work" "$sources/modules.f90" -o "$work/modules.o" >"$work/log" 2>&1 ||
        { grep -i -B3 -A3 -m5 error "$work/log" >&2; exit 1; }
    ar rc "$work/libanympi_modules.a" "$work/modules.o" || exit
    # Older releases neither know nor need these.
    echo end >"$work/empty.f90"
    for flag in $flags; do
        ! "${plain[@]}" "$flag" -fsyntax-only "$work/empty.f90" 2>/dev/null || echo "$flag"
    done >"$work/flags"
    rm "$work"/{modules.o,log,empty.f90}
    chmod a+rx "$work"
    mv -T "$work" "$1" 2>/dev/null || [[ -d $1 ]]
)

while IFS='|' read -r title module_flags flags mark; do
    [[ $version =~ $title ]] || continue
    read -r key _ < <(cat - "$sources/modules.f90" <<<"${version%%$'\n'*} ${plain[*]:1}" | md5sum)
    modules=$sources/$key
    [[ -d $modules ]] || modules=${XDG_CACHE_HOME:-$HOME/.cache}/anympi/$key
    [[ -d $modules ]] || build_modules "$modules" || {
        echo "${self##*/}: cannot build MPI's modules for ${fortran[*]} in $modules. XDG_CACHE_HOME names another place." >&2
        exit 1
    }
    mapfile -t options <"$modules/flags"
    command=("${fortran[@]}" "-I$modules" "${command[-1]}" "${options[@]}")
    libraries+=("-L$modules" -lanympi_modules ${mark:+"-Wl,-u,$mark"})
    break
done <"$sources/compilers"
