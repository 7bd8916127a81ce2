//! A stub's types, lengths and conditions.

use crate::emit::rust::{self, ident};
use crate::function::{Expression, Function, Param};
use crate::kind::{Class, Kind};
use proc_macro2::{Ident, TokenStream};
use quote::{format_ident, quote};

/// The lengths that have been worked out already.
#[derive(Default)]
pub struct Lengths(Vec<Expression>);

impl Lengths {
    pub fn once(
        &mut self,
        function: &Function,
        length: &Expression,
        attempt: impl Fn(TokenStream) -> TokenStream,
        steps: &mut TokenStream,
    ) -> Ident {
        let index = self.0.iter().position(|known| known == length).unwrap_or(self.0.len());
        let name = format_ident!("length{index}");
        if index == self.0.len() {
            let value = evaluate(function, length, attempt);
            self.0.push(length.clone());
            steps.extend(quote!(let #name = #value;));
        }
        name
    }
}

/// A length or a condition, from parameters in the outer codec. `attempt` wraps a step that can fail.
pub fn evaluate(
    function: &Function,
    expression: &Expression,
    attempt: impl Fn(TokenStream) -> TokenStream,
) -> TokenStream {
    match expression {
        Expression::Param(name) => {
            let name = ident(name);
            quote!(lengths::length(#name))
        }
        Expression::Call(callee, arguments) => {
            let arguments = arguments.iter().flat_map(|name| function.param(name)).map(canonical);
            let callee = ident(callee);
            attempt(quote!(lengths::#callee(#(#arguments),*)))
        }
    }
}

pub fn canonical(param: &Param) -> TokenStream {
    let name = ident(&param.name);
    if param.kind.is_translated() { quote!(#name.decode()) } else { quote!(#name) }
}

fn in_codec(kind: &Kind, codec: &TokenStream) -> TokenStream {
    let canonical = rust::canonical(kind);
    match kind.class {
        Class::Status => quote!(StatusOn<#codec>),
        _ if kind.is_translated() => quote!(Encoded<#codec, #canonical>),
        _ => canonical,
    }
}

pub fn signature(function: &Function, codec: TokenStream) -> (Vec<TokenStream>, TokenStream) {
    let param = |param: &Param| rust::passed(param, in_codec(&param.kind, &codec));
    let returns = function.returns.as_ref().map_or(quote!(()), |kind| in_codec(kind, &codec));
    (function.params.iter().map(param).collect(), returns)
}
