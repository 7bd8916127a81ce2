//! C functions in the canonical ABI that print a call and pass it on to the hub.

use super::rust::{self, ident};
use crate::function::{Direction, Function, Param, Role};
use crate::kind::Class;
use proc_macro2::TokenStream;
use quote::quote;

pub fn tracer(function: &Function) -> TokenStream {
    let (name, slot) = (rust::snake(&function.name), rust::slot(&function.name));
    let (names, returns) = (rust::names(function), rust::canonical_return(function));
    let types: Vec<_> = function.params.iter().map(rust::canonical_param).collect();
    let labels = Vec::from_iter(function.params.iter().map(|param| param.name.as_str())).join(" ");
    let shown = function.params.iter().map(shown);
    let call = match function.returns_code() {
        true => quote!(trace::result(#slot, callee(#(#names),*))),
        false => quote!(callee(#(#names),*)),
    };
    let generics = function.traits.front.then(|| quote!(<F: FrontCodec>));
    let callee = match function.traits.role {
        Role::Translated => quote!(transmute(MPI.entry(#slot))),
        _ if function.traits.front => quote!(corrections::#name::<F>),
        _ => quote!(corrections::#name),
    };
    let apart = rust::apart(function);
    quote! {
        #apart
        pub unsafe extern "C" fn #name #generics(#(#names: #types),*) -> #returns {
            trace::call(#slot, #labels, &[#(#shown),*]);
            let callee: unsafe extern "C" fn(#(#types),*) -> #returns = #callee;
            #call
        }
    }
}

fn shown(param: &Param) -> TokenStream {
    let (name, kind) = (ident(&param.name), rust::canonical(&param.kind));
    let is_updated = param.direction == Direction::InOut && !param.is_array();
    match param.kind.class {
        // A string that is significant only at the root may be garbage elsewhere.
        Class::String if param.direction == Direction::In && param.when.is_none() => {
            quote!(Shown::Text(#name))
        }
        Class::Status => quote!(Shown::Sentinel(SentinelKind::Status, #name.addr())),
        _ if param.kind.is_handle() && is_updated => {
            quote!(Shown::Handle(HandleKind::#kind, #name.as_ref().map_or(0, |given| given.0)))
        }
        _ if !param.is_by_value() || param.kind.rust.starts_with('*') => {
            quote!(Shown::Address(#name.addr()))
        }
        _ if param.kind.is_handle() => quote!(Shown::Handle(HandleKind::#kind, #name.0)),
        Class::Constant => quote!(Shown::Constant(ConstantKind::#kind, #name.0)),
        Class::Sentinel => quote!(Shown::Sentinel(SentinelKind::#kind, #name.0)),
        _ if param.is("send_tag") => quote!(Shown::Number(#name.0.into())),
        Class::Callback => quote!(Shown::Address(#name.0)),
        _ => quote!(Shown::Number(#name.wide())),
    }
}
