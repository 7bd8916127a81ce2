//! The list of a front's exported functions.

use super::rust::{self, ident};
use crate::Spec;
use proc_macro2::{Literal, TokenStream};
use quote::quote;

pub fn exports(spec: &Spec) -> TokenStream {
    let exports = spec.functions.iter().enumerate().map(|(slot, function)| {
        let (name, twin) = (ident(&function.name), ident(&format!("P{}", function.name)));
        let (first_call, slot) = (rust::snake(&function.name), Literal::usize_unsuffixed(slot));
        quote!(#slot #name #twin #first_call,)
    });
    quote!(anympi_hub::exports! { #(#exports)* })
}
