//! The small procedures that a Fortran library has beside MPI's functions.

use super::instance::Instance;
use super::{constants, names};
use crate::Spec;
use crate::emit::rust::ident;
use crate::fortran::Library;
use quote::quote;

/// What `MPI_Sizeof` takes: the vendors' name, MPICH's letters, and its bytes unless they are those
/// of a default integer.
const SIZES: [(&str, &str, Option<usize>); 13] = [
    ("character", "ch", Some(1)),
    ("logical", "l", None),
    ("integer", "i", None),
    ("int8", "i1", Some(1)),
    ("int16", "i2", Some(2)),
    ("int32", "i4", Some(4)),
    ("int64", "i8", Some(8)),
    ("real32", "r", Some(4)),
    ("real64", "d", Some(8)),
    ("real128", "q", Some(16)),
    ("complex32", "cx", Some(8)),
    ("complex64", "dx", Some(16)),
    ("complex128", "qx", Some(32)),
];

fn for_each(names: Vec<String>, mark: &str, words: &[String]) -> Vec<String> {
    let expanded = |name: String| match name.contains(mark) {
        true => words.iter().map(|word| name.replace(mark, word)).collect(),
        false => vec![name],
    };
    names.into_iter().flat_map(expanded).collect()
}

/// The function that serves a predefined callback.
fn predefined(spec: &Spec, name: &str, kind: &str) -> &'static str {
    let callback =
        spec.callbacks.iter().find(|it| it.name == kind).expect("the header names a type");
    match callback.params.iter().filter(|param| param.is("attribute")).count() {
        0 => "do_nothing",
        1 => "delete_nothing",
        _ if !name.contains("DUP") => "copy_nothing",
        _ if callback.traits.narrow => "duplicate_integer",
        _ => "duplicate_address",
    }
}

/// Each function of the crate's `procedures` module, with the names that it serves.
type Served = indexmap::IndexMap<String, Vec<String>>;

fn listed(spec: &Spec, library: &Library, procedures: &Served) -> Served {
    let mut all = Served::new();
    let handles = Vec::from_iter(spec.standard.handles.keys().cloned());
    let ranks = Vec::from_iter((1..16).map(|rank| format!("r{rank}")).chain(["scalar".into()]));
    for (function, names) in procedures {
        let names = for_each(for_each(names.clone(), "{handle}", &handles), "{rank}", &ranks);
        if function != "size_is" {
            all.insert(function.clone(), names);
            continue;
        }
        for (kind, letters, bytes) in SIZES {
            let bytes = bytes.unwrap_or(if library.has_wide_integers { 8 } else { 4 });
            let named = |name: &String| name.replace("{type}", kind).replace("{letters}", letters);
            all.entry(format!("size_is_{bytes}")).or_default().extend(names.iter().map(named));
        }
    }
    all
}

/// Adds those that every library has.
fn with_common(spec: &Spec, mut all: Served) -> Served {
    for (name, kind) in constants::callbacks(spec) {
        let own = name.to_lowercase();
        let names = [format!("mpi_f08_callbacks::{own}"), own];
        all.entry(predefined(spec, name, kind).into()).or_default().extend(names);
    }
    for start in ["mpi", "pmpi", "pmpir"] {
        let names = ["", "_f08", "_f08ts"].map(|ending| format!("{start}_f_sync_reg{ending}"));
        all["do_nothing"].extend(names);
    }
    all
}

/// A dialect's come last, and so take the names that both have.
pub fn instances(spec: &Spec, name: &str, library: &Library) -> Vec<Instance> {
    let mut all = define(spec, name, with_common(spec, listed(spec, library, &library.procedures)));
    if let Some(dialect) = &library.dialect {
        all.extend(define(
            spec,
            &format!("{name}_dialect"),
            listed(spec, library, &dialect.procedures),
        ));
    }
    all
}

fn define(spec: &Spec, name: &str, served: Served) -> Vec<Instance> {
    let binding = super::instance::binding(name);
    let instance = |(function, served): (String, Vec<String>)| {
        let own = ident(&format!("anympi_{name}_{function}"));
        let (function, bytes) = match function.strip_prefix("size_is_").map(str::parse::<i32>) {
            Some(bytes) => (ident("size_is"), bytes.ok()),
            None => (ident(&function), None),
        };
        let (bytes, names) = (bytes.into_iter(), ["a", "b", "c", "d", "e", "f", "g"].map(ident));
        Instance {
            code: quote! {
                #[unsafe(no_mangle)]
                unsafe extern "C" fn #own(#(#names: Address),*) -> i64 {
                    procedures::#function::<#binding #(, #bytes)*>([#(#names),*]).into()
                }
            },
            symbols: served.iter().flat_map(|it| names::of_procedure(spec, it)).collect(),
            name: own,
        }
    };
    served.into_iter().map(instance).collect()
}
