//! The list of a front's exported functions and predefined objects.

use super::rust::{self, ident};
use crate::Spec;
use crate::abi::Abi;
use crate::function::{Fallback, Function};
use proc_macro2::{Literal, TokenStream};
use quote::quote;

pub fn is_exported(function: &Function, abi: &Abi) -> bool {
    let is_large_constructor = function.small.is_some() && function.gives_datatype();
    !(abi.is_standard && function.traits.vendor
        || abi.exports.without_large_constructors && is_large_constructor)
}

fn names_in_c(function: &Function, abi: &Abi) -> Vec<String> {
    let mut names = Vec::from_iter(is_exported(function, abi).then(|| function.name.clone()));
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
    let slots = spec.functions.iter().enumerate().map(|(slot, function)| {
        let (slot, first_call) = (Literal::usize_unsuffixed(slot), rust::snake(&function.name));
        let names = names_in_c(function, abi).into_iter().map(|name| ident(&name));
        let acquires = !function.follows_init();
        quote!(#slot #acquires #first_call [#(#names)*])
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
        /// Tells a front from a real MPI library, and serves its Fortran libraries.
        #[unsafe(no_mangle)]
        static #mark: &dyn anympi_hub::front::Services = &<ThisFront as FrontCodec>::FRONT;
    }
}
