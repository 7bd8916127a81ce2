//! Second stubs for the `hot` functions. Each serves the common case in few instructions, and jumps to
//! the general stub for all else before it has changed anything.

use super::rust::{self, ident};
use super::stubs::{filled_if, signature};
use crate::Spec;
use crate::function::{Direction, Function, Param};
use crate::kind::Class;
use proc_macro2::TokenStream;
use quote::{format_ident, quote};

/// With an array, the work per element is what counts.
pub fn has_quick_stub(function: &Function) -> bool {
    let is_simple = |param: &Param| match param.kind.class {
        _ if !param.kind.is_translated() => true,
        _ if param.is_array() => false,
        Class::Status => param.direction == Direction::Out,
        Class::Handle => param.is_by_value() != param.is("request"),
        Class::Constant | Class::Sentinel => param.is_by_value() && param.when.is_none(),
        _ => false,
    };
    function.traits.hot && function.params.iter().all(is_simple)
}

pub fn quick_stubs(spec: &Spec) -> TokenStream {
    spec.functions.iter().filter(|function| has_quick_stub(function)).map(stub).collect()
}

fn stub(function: &Function) -> TokenStream {
    let (name, slot) = (rust::snake(&function.name), rust::slot(&function.name));
    let names = rust::names(function);
    let ((outer, returns), (inner, inner_returns)) =
        (signature(function, quote!(O)), signature(function, quote!(I)));
    let object = function.error_object().map(|param| ident(&param.name));
    let restore = object.iter();
    let general = quote!(cold_path(); #(let #restore = object.take();)* return stubs::#name::<O, I>(#(#names),*););
    let [mut guards, mut on_success, mut on_failure] = [(); 3].map(|()| TokenStream::new());
    let mut arguments = Vec::new();
    for param in &function.params {
        let (name, crossed) = (ident(&param.name), format_ident!("inner_{}", param.name));
        let mut guard =
            |attempt| guards.extend(quote!(let Some(mut #crossed) = #attempt else { #general };));
        arguments.push(match (param.kind.class, param.direction) {
            _ if !param.kind.is_translated() => quote!(#name),
            (Class::Handle, Direction::In) => {
                guard(quote!(quick::handle::<O, I, _>(#name)));
                quote!(#crossed)
            }
            (Class::Handle, Direction::Out) => {
                guard(quote!(quick::NewRequest::<O, I>::new(#name)));
                on_success.extend(quote!(#crossed.finish();));
                quote!(#crossed.inner())
            }
            (Class::Handle, Direction::InOut) => {
                guard(quote!(quick::GivenRequest::<O, I>::new(#name)));
                on_success.extend(quote!(#crossed.finish();));
                on_failure.extend(quote!(#crossed.finish();));
                quote!(#crossed.inner())
            }
            (Class::Status, _) => {
                let condition = filled_if(param);
                on_success.extend(
                    quote!(if #condition { quick::take_status::<O, I>(&mut room, #name); }),
                );
                on_failure.extend(quote!(quick::salvage_status::<O, I>(&mut room, #name);));
                let is_completion = function.is_completion();
                quote!(quick::status::<O, I>(&mut room, #name, #is_completion))
            }
            _ => quote!(#name.convert()),
        });
    }
    let (keep, failed) = match &object {
        Some(name) => (
            quote!(let mut object = quick::Parked::new(); object.park(#name);),
            quote!(quick::failed_on::<O, I, _>(code, #slot, object.take())),
        ),
        None => (quote!(), quote!(failed::<O, I>(code, #slot, 0))),
    };
    let positions = (0..arguments.len()).map(proc_macro2::Literal::usize_unsuffixed);
    let mut call = quote! {
        let arguments: (#(#inner,)*) = (#(#arguments,)*);
        let callee: unsafe extern "C" fn(#(#inner),*) -> #inner_returns = transmute(I::entry(#slot));
        let code = callee(#(arguments.#positions),*);
        if is_nonzero(code.0) {
            cold_path();
            #on_failure
            return #failed;
        }
        #on_success
        Encoded::new(code.0)
    };
    // With the call written twice, the status is tested only once.
    if let Some(status) = function.params.iter().find(|param| param.kind.class == Class::Status) {
        let status = ident(&status.name);
        call = quote! {
            let mut room = MaybeUninit::uninit();
            if is_ignored::<O>(#status) { #call } else { #call }
        };
    }
    quote! {
        pub unsafe extern "C" fn #name<O: Codec, I: Codec>(#(#names: #outer),*) -> #returns {
            #keep
            #guards
            #call
        }
    }
}
