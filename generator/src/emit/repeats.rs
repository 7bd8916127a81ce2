//! Serves a persistent collective by starting its nonblocking form again and again.

use super::rust::{self, ident, question_mark};
use crate::function::Function;
use proc_macro2::TokenStream;
use quote::quote;

pub fn body(function: &Function, nonblocking: &Function) -> TokenStream {
    let (method, names) = (rust::snake(&nonblocking.name), rust::names(nonblocking));
    let (mut hold, mut lend) = (TokenStream::new(), TokenStream::new());
    for param in function.params.iter().filter(|param| param.is("datatype") || param.is("op")) {
        let name = ident(&param.name);
        let Some(length) = param.length() else {
            hold.extend(quote!(held.hold(#name);));
            continue;
        };
        let length = rust::length(length, question_mark);
        let significant = rust::significant(param, question_mark);
        hold.extend(quote!(let #name = held.hold_array(#name, #length, #significant)?;));
        lend.extend(quote!(let #name = #name.as_ptr();));
    }
    quote! {
        let mut held = Held::default();
        #hold
        *arguments::non_null(request, "request")? = chapters::collectives::repeat(comm, held, move |comm, request| {
            #lend
            MPI.#method(#(#names),*)
        })?;
        Ok(())
    }
}
