//! C functions in the canonical ABI for all that is not a translation: they check the pointers,
//! call the hand-written code and raise its error.

use super::callers::reference;
use super::rust::{self, ident};
use super::{narrow, repeats};
use crate::Spec;
use crate::function::{Direction, Expression, Fallback, Function, Param, Role};
use crate::kind::Class;
use proc_macro2::TokenStream;
use quote::quote;

pub fn adapters(spec: &Spec) -> TokenStream {
    let all = || spec.functions.iter();
    let served =
        all().filter(|function| function.traits.role != Role::Translated).map(|function| {
            let name = function.traits.by.as_deref().map_or(own_name(function), ident);
            adapter(function, hand_written(function, quote!(crate::served::#name)))
        });
    let own = all().filter(|function| function.given_requests().is_some()).map(|function| {
        let name = own_name(function);
        adapter(function, hand_written(function, quote!(crate::own::completion::#name)))
    });
    let fallbacks = all().filter_map(|function| Some(adapter(function, fallback(spec, function)?)));
    let recovering = all().filter(|function| function.returns_code()).map(recovering);
    let traced = all().map(super::tracers::tracer);
    quote! {
        pub mod recovering { use super::*; #(#recovering)* }
        pub mod traced { use super::*; #(#traced)* }
        pub mod served { use super::*; #(#served)* }
        pub mod own { use super::*; #(#own)* }
        pub mod fallback { use super::*; #(#fallbacks)* }
    }
}

/// Wraps the backend's own function. In every ABI, each argument fills a register or a word of the stack.
fn recovering(function: &Function) -> TokenStream {
    let (name, slot, names) =
        (rust::snake(&function.name), rust::slot(&function.name), rust::names(function));
    let words: Vec<_> = names.iter().map(|_| quote!(usize)).collect();
    let apart = rust::apart(function);
    quote! {
        #apart
        pub unsafe extern "C" fn #name(#(#names: #words),*) -> c_int {
            crate::errors::swallowed::recovering(#slot, |callee| {
                transmute::<Entry, unsafe extern "C" fn(#(#words),*) -> c_int>(callee)(#(#names),*)
            })
        }
    }
}

/// One hand-written function serves both forms of a `large` entry.
fn own_name(function: &Function) -> proc_macro2::Ident {
    rust::snake(function.small.as_ref().unwrap_or(&function.name))
}

fn fallback(spec: &Spec, function: &Function) -> Option<TokenStream> {
    let slot = rust::slot(&function.name);
    Some(match &function.traits.fallback {
        _ if function.traits.role == Role::Local => return None,
        Fallback::As(_) => return None,
        Fallback::Unsupported if !function.returns_code() => quote!(indispensable(#slot)),
        Fallback::Unsupported | Fallback::FillLarge => quote!(unsupported()),
        Fallback::Fill | Fallback::FillWithout(_) => {
            let name = own_name(function);
            hand_written(function, quote!(crate::fill::#name))
        }
        Fallback::Answers(code) => {
            let code = ident(code);
            quote!(raised(#code))
        }
        Fallback::Repeats(nonblocking) => repeats::body(function, spec.function(nonblocking)?),
        Fallback::Narrow => narrow::body(spec, function),
    })
}

fn adapter(function: &Function, body: TokenStream) -> TokenStream {
    let (name, slot) = (rust::snake(&function.name), rust::slot(&function.name));
    let (names, returns) = (rust::names(function), rust::canonical_return(function));
    let types = function.params.iter().map(rust::canonical_param);
    let object = match function.error_object().map(|param| (param, ident(&param.name))) {
        Some((param, name)) if param.is_by_value() => quote!(#name.0),
        Some((_, name)) => quote!(#name.as_ref().map_or(0, |handle| handle.0)),
        None => quote!(0),
    };
    let body = match function.returns_code() {
        true => quote!(report(#slot, #object, || { #body })),
        false => body,
    };
    let apart = rust::apart(function);
    quote!(#apart pub unsafe extern "C" fn #name(#(#names: #types),*) -> #returns { #body })
}

fn hand_written(function: &Function, path: TokenStream) -> TokenStream {
    let arguments = function.params.iter().map(checked);
    quote!(#path(#(#arguments),*))
}

/// The argument as a reference or a slice, wherever the spec says enough to make one.
fn checked(param: &Param) -> TokenStream {
    let (name, label) = (ident(&param.name), &param.name);
    let is_input = param.direction == Direction::In;
    if let (Some(Expression::Param(length)), None) = (param.length(), &param.when)
        && param.kind.class != Class::Status
    {
        let (length, slice) = (ident(length), ident(if is_input { "slice" } else { "slice_mut" }));
        return quote!(argument::#slice(#name, #length, #label)?);
    }
    match reference(param) {
        None => quote!(#name),
        Some(_) if param.kind.class == Class::String => quote!(argument::string(#name, #label)?),
        Some(_) if is_input => quote!(argument::reference(#name, #label)?),
        Some(_) => quote!(argument::reference_mut(#name, #label)?),
    }
}
