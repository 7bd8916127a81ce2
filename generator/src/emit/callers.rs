//! Typed methods with which the hub calls through one of its tables.

use super::rust;
use crate::Spec;
use crate::function::{Direction, Function, Param};
use crate::kind::Class;
use proc_macro2::TokenStream;
use quote::quote;

pub fn callers(spec: &Spec) -> TokenStream {
    let methods = spec.functions.iter().filter(|function| function.returns_code()).map(method);
    quote!(impl Table { #(#methods)* })
}

/// The reference that stands for a pointer which may be neither null nor a sentinel.
pub fn reference(param: &Param) -> Option<TokenStream> {
    let element = rust::canonical(&param.kind);
    match (param.kind.class, param.direction) {
        _ if param.is_by_value() || param.is_array() || param.optional => None,
        (Class::String, Direction::In) => Some(quote!(&CStr)),
        (Class::Memory | Class::String, _) | (Class::Status, Direction::Out) => None,
        (_, Direction::In) => Some(quote!(&#element)),
        _ => Some(quote!(&mut #element)),
    }
}

fn is_safe(param: &Param) -> bool {
    let is_address = param.kind.is_address()
        || param.kind.rust.starts_with('*')
        || param.kind.class == Class::Callback;
    reference(param).is_some() || (param.is_by_value() && !is_address)
}

fn method(function: &Function) -> TokenStream {
    let (name, slot) = (rust::snake(&function.name), rust::slot(&function.name));
    let names = rust::names(function);
    let raw: Vec<_> = function.params.iter().map(rust::canonical_param).collect();
    let types =
        function.params.iter().zip(&raw).map(|(p, raw)| reference(p).unwrap_or(raw.clone()));
    let arguments = function.params.iter().zip(&names).map(|(param, name)| {
        let is_c_str = param.kind.class == Class::String && param.direction == Direction::In;
        if is_c_str { quote!(#name.as_ptr()) } else { quote!(#name) }
    });
    let safety = if function.params.iter().all(is_safe) { quote!() } else { quote!(unsafe) };
    quote! {
        #[inline]
        pub #safety fn #name(&self, #(#names: #types),*) -> Result {
            unsafe {
                let callee: unsafe extern "C" fn(#(#raw),*) -> Code = transmute(self.entry(#slot));
                raised(callee(#(#arguments),*))
            }
        }
    }
}
