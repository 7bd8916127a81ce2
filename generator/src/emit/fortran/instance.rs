//! One function of a Fortran library.

use crate::emit::rust::ident;
use crate::kind::camel_case;
use proc_macro2::{Ident, TokenStream};
use quote::quote;

pub struct Instance {
    pub name: Ident,
    pub code: TokenStream,
    pub symbols: Vec<String>,
}

pub fn binding(library: &str) -> TokenStream {
    let name = ident(&camel_case(library));
    quote!(bindings::#name)
}

pub fn dialect(library: &str) -> TokenStream {
    binding(&format!("{library}_dialect"))
}
