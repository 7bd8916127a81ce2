//! What the installer needs for Fortran.

use super::instances::instances;
use super::{blocks, constants, interfaces, names, rules};
use crate::Spec;
use crate::fortran::Library;
use std::collections::BTreeMap;

/// By file name.
pub fn files(spec: &Spec) -> Vec<(String, String)> {
    let compilers = spec.fortran.compilers.values();
    let compilers = compilers.map(|it| {
        let mark = it.copies_values.first().map_or("", String::as_str);
        format!("{}|{}|{}|{mark}\n", it.title, it.module_flags, it.flags.join(" "))
    });
    let mut files = vec![
        ("mpif.h".into(), constants::include_file(spec)),
        ("modules.f90".into(), interfaces::modules(spec)),
        ("compilers".into(), compilers.collect()),
    ];
    let mut list = String::new();
    for (name, library) in &spec.fortran.libraries {
        let sonames = spec.libraries.fortran_files(name).join(" ");
        list += &format!("{name} {} {sonames}\n", library.abi);
        let aliases = instances(spec, name, library).into_iter().flat_map(|instance| {
            instance.symbols.into_iter().map(move |symbol| (symbol, instance.name.to_string()))
        });
        let (aliases, variables) = (BTreeMap::from_iter(aliases), variables(spec, library));
        let script = aliases.iter().map(|(symbol, own)| format!("{symbol} = {own};\n"));
        let exported = aliases.keys().chain(variables.keys()).map(|symbol| format!("{symbol};\n"));
        let (script, exported) = (String::from_iter(script), String::from_iter(exported));
        let mark = format!("anympi_front_{}", library.abi);
        let source = format!(
            "{}extern char {mark}[];\nvoid anympi_{name}_arrive(void *);\n\
             __attribute__((constructor)) static void arrive(void) {{ anympi_{name}_arrive({mark}); }}\n",
            String::from_iter(variables.values().cloned())
        );
        files.push((format!("{name}.c"), source));
        files.push((format!("{name}.ld"), script));
        files.push((
            format!("{name}.map"),
            format!("{{ global:\n{exported}anympi_companion;\nlocal: *; }};\n"),
        ));
    }
    files.push(("libraries".into(), list));
    files
}

/// Definitions in C, by symbol: the sentinels, and the variables that hold `mpi_f08`'s handles.
fn variables(spec: &Spec, library: &Library) -> BTreeMap<String, String> {
    let (abi, mut all) = (rules::abi_of(spec, library), BTreeMap::new());
    for block in blocks::blocks(spec, library) {
        let definition =
            |symbol: &String| format!("_Alignas(32) char {symbol}[{}];\n", block.bytes);
        all.extend(block.symbols.iter().map(|symbol| (symbol.clone(), definition(symbol))));
    }
    for (name, value) in abi.handles.values().flatten() {
        let integer = value.number().map(|it| it as i32).or(abi.integers.get(name).copied());
        let (Some(integer), name) = (integer, name.to_lowercase()) else { continue };
        for home in &library.constants {
            // Open MPI leaves the `_t` out of the names that it chooses itself.
            let name = match home.starts_with('=') {
                true => format!("{home}{}", name.trim_end_matches("_t")),
                false => format!("{home}::{name}"),
            };
            for symbol in names::of_variable(spec, &name) {
                let mut starts = library.dialect.iter().flat_map(|it| &it.modern_imports);
                let width = if starts.any(|it| symbol.starts_with(it)) { "long" } else { "int" };
                all.insert(symbol.clone(), format!("const {width} {symbol} = {integer};\n"));
            }
        }
    }
    all
}
