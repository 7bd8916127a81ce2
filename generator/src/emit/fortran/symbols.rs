//! The names under which a front exports the Fortran entries.

use super::rules::{Form, detaches, gives_pointer, has_choice, slots};
use crate::Spec;
use crate::abi::Abi;
use crate::function::Function;
use proc_macro2::{Ident, TokenStream};
use quote::quote;

fn both(names: Vec<String>, twins: &[String]) -> Vec<String> {
    let with_twins = |name: String| {
        let twins = twins.iter().map(|twin| match name.strip_prefix("MPI") {
            Some(rest) => twin.to_uppercase() + rest,
            None => twin.clone() + &name["mpi".len()..],
        });
        twins.chain([name.clone()]).collect::<Vec<_>>()
    };
    names.into_iter().flat_map(with_twins).collect()
}

/// The names in `mpif.h` and the `mpi` module, as compilers and their options spell them.
fn classic(function: &Function) -> Vec<String> {
    let name = function.name.to_lowercase();
    let with_pointer = function.params.iter().any(gives_pointer).then(|| format!("{name}_cptr"));
    let spellings =
        |name: String| [format!("{name}_"), format!("{name}__"), name.to_uppercase(), name];
    let names = [name].into_iter().chain(with_pointer).flat_map(spellings);
    both(names.filter(|_| !function.name.ends_with("_c")).collect(), &["pmpi".into()])
}

/// The names in `mpi_f08`.
fn modern(function: &Function, abi: &Abi) -> Vec<String> {
    let name = function.name.to_lowercase();
    let ending = if has_choice(function) && abi.fortran.descriptors { "f08ts" } else { "f08" };
    let mut names = vec![format!("{name}_{ending}_")];
    if let Some((small, large)) = name.strip_suffix("_c").zip(abi.fortran.large_ending.as_ref()) {
        names.push(format!("{small}_{ending}_{large}_"));
    }
    both(names, &abi.fortran.twins)
}

/// Each entry's own name and its symbols, by slot.
pub fn symbols(spec: &Spec, abi: &Abi) -> Vec<(Ident, Vec<String>)> {
    let names = |(function, form): (&Function, Form)| {
        let differs = detaches(function) || (has_choice(function) && abi.fortran.descriptors);
        let mut names = if form == Form::Plain { classic(function) } else { Vec::new() };
        if (form == Form::Modern) == differs {
            names.extend(modern(function, abi));
        }
        names.retain(|_| !(function.traits.removed && abi.is_standard));
        (super::entries::name(function, form), names)
    };
    slots(spec).into_iter().map(names).collect()
}

/// The slots' part of a front's list of exports, and the variables that hold `mpi_f08`'s handles.
pub fn exports(spec: &Spec, abi: &Abi) -> (Vec<(Ident, Vec<String>)>, TokenStream) {
    let handles = abi.handles.values().flatten().filter_map(|(name, value)| {
        let integer =
            value.number().map(|number| number as i32).or(abi.integers.get(name).copied())?;
        Some((name.to_lowercase(), integer))
    });
    let variables = handles.flat_map(|(name, integer)| {
        abi.fortran.handle_variables.iter().map(move |start| {
            // Open MPI leaves the `_t` out of the names that it chooses itself.
            let name = if start.contains("_MOD_") { &name } else { name.trim_end_matches("_t") };
            let symbol = format!("{start}{name}");
            quote!(const _: () = { #[unsafe(export_name = #symbol)] static HANDLE: i32 = #integer; };)
        })
    });
    (symbols(spec, abi), variables.collect())
}
