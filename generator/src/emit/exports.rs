//! The list of a front's exported functions and predefined objects.

use super::rust::{self, ident};
use crate::Spec;
use crate::abi::Abi;
use crate::function::{Direction, Fallback, Function, Param};
use proc_macro2::{Literal, TokenStream};
use quote::quote;

fn names_in_c(function: &Function, abi: &Abi) -> Vec<String> {
    let mut names = vec![function.name.clone()];
    if abi.is_standard && function.traits.vendor {
        names.clear();
    }
    let makes_datatype = |param: &Param| param.is("datatype") && param.direction == Direction::Out;
    if abi.exports.without_large_constructors
        && function.small.is_some()
        && function.params.iter().any(makes_datatype)
    {
        names.clear();
    }
    if abi.exports.mpix_persistent_collectives
        && matches!(function.traits.fallback, Fallback::Repeats(_))
    {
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
        .map(|function| (rust::snake(&function.name), names_in_c(function, abi)));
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
