//! The list of a front's exported functions and predefined objects.

use super::rust::{self, ident};
use crate::Spec;
use crate::function::Fallback;
use proc_macro2::{Literal, TokenStream};
use quote::quote;

/// `front` names an ABI of the spec.
pub fn exports(spec: &Spec, front: &str) -> TokenStream {
    let slots = spec.functions.iter().enumerate().map(|(slot, function)| {
        let mut names = vec![function.name.clone()];
        if front == "standard" && function.traits.vendor {
            names.clear();
        }
        // Open MPI had the persistent collectives before the standard did.
        if front == "openmpi" && matches!(function.traits.fallback, Fallback::Repeats(_)) {
            names.push(function.name.replacen("MPI_", "MPIX_", 1));
        }
        let names = names.iter().flat_map(|name| [ident(name), ident(&format!("P{name}"))]);
        let (first_call, slot) = (rust::snake(&function.name), Literal::usize_unsuffixed(slot));
        quote!(#slot #first_call [#(#names)*])
    });
    let abi = spec.abi(front).expect("the front names an ABI of the spec");
    let objects = abi.objects().map(|(kind, _, symbol)| {
        let (symbol, bytes) = (ident(symbol), Literal::usize_unsuffixed(abi.object_bytes[kind]));
        quote!(#symbol #bytes)
    });
    let objects: Vec<_> = objects.collect();
    let objects =
        (!objects.is_empty()).then(|| quote!(objects! { PREDEFINED_OBJECTS: #(#objects)* }));
    quote!(anympi_hub::exports! { #(#slots)* } #objects)
}
