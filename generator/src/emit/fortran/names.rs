//! The symbols that compilers and their options make of Fortran's names.

use super::rules::{gives_pointer, has_choice};
use crate::Spec;
use crate::abi::Abi;
use crate::fortran::Compiler;
use crate::function::Function;

/// The usual one comes first.
fn spellings(name: &str) -> Vec<String> {
    vec![format!("{name}_"), format!("{name}__"), name.into(), name.to_uppercase()]
}

/// `name` is an external one, `MODULE::NAME`, or `=SYMBOL`.
fn symbols(spec: &Spec, name: &str, form: fn(&Compiler) -> &String) -> Vec<String> {
    match (name.strip_prefix('='), name.split_once("::")) {
        (Some(symbol), _) => vec![symbol.into()],
        (_, Some((module, name))) => {
            let forms = spec.fortran.compilers.values().map(form);
            forms.map(|it| it.replace("{module}", module).replace("{name}", name)).collect()
        }
        _ => spellings(name),
    }
}

pub fn of_variable(spec: &Spec, name: &str) -> Vec<String> {
    symbols(spec, name, |compiler| &compiler.variable)
}

pub fn of_procedure(spec: &Spec, name: &str) -> Vec<String> {
    symbols(spec, name, |compiler| &compiler.procedure)
}

/// In `mpif.h` and the `mpi` module. `start` stands in the place of `mpi`.
pub fn classic(function: &Function, start: &str) -> Vec<String> {
    let name = function.name.to_lowercase().replacen("mpi", start, 1);
    let with_pointer = function.params.iter().any(gives_pointer).then(|| format!("{name}_cptr"));
    [name].iter().chain(&with_pointer).flat_map(|name| spellings(name)).collect()
}

/// In `mpi_f08`.
pub fn modern(function: &Function, abi: &Abi, start: &str) -> Vec<String> {
    let name = function.name.to_lowercase().replacen("mpi", start, 1);
    let ending = if has_choice(function) && abi.fortran.descriptors { "f08ts" } else { "f08" };
    let mut names = spellings(&format!("{name}_{ending}"));
    if abi.fortran.also_plain.contains(&function.name) {
        names.extend(spellings(&format!("{name}_f08")));
    }
    if let Some((small, large)) = name.strip_suffix("_c").zip(abi.fortran.large_ending.as_ref()) {
        names.extend(spellings(&format!("{small}_{ending}_{large}")));
    }
    names
}
