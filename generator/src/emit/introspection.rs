//! The standard ABI as data for language bindings: as JSON, and as tables in the standard front.

use super::header;
use crate::Spec;
use crate::abi::Abi;
use crate::function::{Direction, Function, Param};
use crate::kind;
use proc_macro2::TokenStream;
use quote::quote;
use serde_json::{Value, json};

/// The name, size and alignment of each type.
fn types(standard: &Abi) -> Vec<(String, usize, usize)> {
    let mut names: Vec<_> = kind::all(standard).into_iter().map(|kind| kind.c).collect();
    names.retain(|name| name.starts_with("MPI_"));
    names.sort();
    names.dedup();
    let layout = |name: String| match name.as_str() {
        "MPI_Status" => (name, standard.status.size, standard.status.alignment),
        "MPI_Fint" | "MPI_T_cb_safety" | "MPI_T_source_order" => (name, 4, 4),
        _ => (name, standard.handle_bytes, standard.handle_bytes),
    };
    names.into_iter().map(layout).collect()
}

pub fn tables(spec: &Spec) -> TokenStream {
    let types = types(&spec.standard);
    let types = types.iter().map(|(name, size, alignment)| quote!((#name, #size, #alignment)));
    let constants = header::all_constants(&spec.standard);
    let constants = constants.iter().map(|(name, _, value)| quote!((#name, #value)));
    quote! {
        static TYPES: &[(&str, usize, usize)] = &[#(#types),*];
        static CONSTANTS: &[(&str, i64)] = &[#(#constants),*];
    }
}

fn signature(function: &Function) -> Value {
    let parameter = |param: &Param| {
        let direction = match param.direction {
            Direction::In => "in",
            Direction::Out => "out",
            Direction::InOut => "inout",
        };
        json!({
            "name": param.name, "type": param.c_type(), "kind": param.kind.name,
            "direction": direction, "array": param.is_array(),
        })
    };
    json!({
        "name": function.name,
        "prototype": header::prototype(function, &function.name),
        "returns": function.returns.as_ref().map_or("void", |kind| &kind.c),
        "parameters": function.params.iter().map(parameter).collect::<Value>(),
        "variadic": function.traits.variadic,
    })
}

pub fn json(spec: &Spec) -> String {
    let types = types(&spec.standard).into_iter();
    let constants = header::all_constants(&spec.standard).into_iter();
    let functions = spec.functions.iter().filter(|function| !function.traits.vendor);
    let status = &spec.standard.status;
    let all = json!({
        "types": types.map(|t| json!({"name": t.0, "size": t.1, "alignment": t.2})).collect::<Value>(),
        "status_offsets": {"MPI_SOURCE": status.source, "MPI_TAG": status.tag, "MPI_ERROR": status.error},
        "constants": constants.map(|c| json!({"name": c.0, "type": c.1, "value": c.2})).collect::<Value>(),
        "callbacks": spec.callbacks.iter().map(signature).collect::<Value>(),
        "functions": functions.map(signature).collect::<Value>(),
    });
    format!("{all:#}\n")
}
