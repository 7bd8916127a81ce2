//! The list of a front's exported functions and predefined objects.

use super::rust::{self, ident};
use crate::Spec;
use crate::function::{Direction, Fallback, Function, Param};
use proc_macro2::{Literal, TokenStream};
use quote::quote;

fn names_in_c(function: &Function, front: &str) -> Vec<String> {
    let mut names = vec![function.name.clone()];
    if front == "standard" && function.traits.vendor {
        names.clear();
    }
    // Open MPI says MPI 3.1, so a binding that finds these still expects to decode a type without them.
    let makes_datatype = |param: &Param| param.is("datatype") && param.direction == Direction::Out;
    if front == "openmpi" && function.small.is_some() && function.params.iter().any(makes_datatype)
    {
        names.clear();
    }
    // Open MPI had the persistent collectives before the standard did.
    if front == "openmpi" && matches!(function.traits.fallback, Fallback::Repeats(_)) {
        names.push(function.name.replacen("MPI_", "MPIX_", 1));
    }
    names.into_iter().flat_map(|name| [format!("P{name}"), name]).collect()
}

/// `front` names an ABI of the spec.
pub fn exports(spec: &Spec, front: &str) -> TokenStream {
    let abi = spec.abi(front).expect("the front names an ABI of the spec");
    let in_c = spec
        .functions
        .iter()
        .map(|function| (rust::snake(&function.name), names_in_c(function, front)));
    let (in_fortran, variables) = super::fortran::exports(spec, abi);
    let slots = in_c.chain(in_fortran).enumerate().map(|(slot, (first_call, names))| {
        let (slot, names) = (Literal::usize_unsuffixed(slot), names.iter().map(|name| ident(name)));
        quote!(#slot #first_call [#(#names)*])
    });
    let objects = abi.objects().map(|(kind, _, symbol)| {
        let (symbol, bytes) = (ident(symbol), Literal::usize_unsuffixed(abi.object_bytes[kind]));
        quote!(#symbol #bytes)
    });
    let objects: Vec<_> = objects.collect();
    let objects =
        (!objects.is_empty()).then(|| quote!(objects! { PREDEFINED_OBJECTS: #(#objects)* }));
    let mark = ident(&format!("anympi_front_{front}"));
    quote! {
        anympi_hub::exports! { #(#slots)* }
        #objects
        #variables
        /// Tells a front from a real MPI library.
        #[unsafe(no_mangle)]
        static #mark: u8 = 0;
    }
}
