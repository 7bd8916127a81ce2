//! Rust names and types for the things of the spec.

use crate::Spec;
use crate::function::{Direction, Expression, Function, Param};
use crate::kind::{Kind, camel_case};
use proc_macro2::{Ident, TokenStream};
use quote::{ToTokens, format_ident, quote};

pub fn ident(name: &str) -> Ident {
    format_ident!("{name}")
}

/// `comm_rank` for `MPI_Comm_rank`.
pub fn snake(function: &str) -> Ident {
    ident(&function["MPI_".len()..].to_lowercase())
}

/// `CommRank` for `MPI_Comm_rank`.
pub fn camel(function: &str) -> Ident {
    ident(&camel_case(&function["MPI_".len()..]))
}

/// Keeps the bulk of generated code apart from the code that starts a rank. The kernel maps 64 KB
/// around each page that runs, so a mix would make most of the library resident.
pub fn apart(function: &Function) -> Option<TokenStream> {
    (!function.traits.early).then(|| quote!(#[unsafe(link_section = ".text.generated")]))
}

/// An array with a function's address, or none, for each slot.
pub fn entries(spec: &Spec, path: fn(&Function) -> Option<TokenStream>) -> TokenStream {
    let entry =
        |function| path(function).map_or(quote!(Entry::NONE), |it| quote!(Entry(#it as *const ())));
    let entries = spec.functions.iter().map(entry);
    quote!([#(#entries),*])
}

/// The function's table slot.
pub fn slot(function: &str) -> TokenStream {
    let variant = camel(function);
    quote!(Function::#variant)
}

pub fn names(function: &Function) -> Vec<Ident> {
    function.params.iter().map(|param| ident(&param.name)).collect()
}

pub fn canonical(kind: &Kind) -> TokenStream {
    kind.rust.parse().expect("a kind's Rust type is well formed")
}

/// The type of a parameter whose values have the type `element`.
pub fn passed(param: &Param, element: TokenStream) -> TokenStream {
    match param.direction {
        _ if param.is_by_value() => element,
        Direction::In => quote!(*const #element),
        _ => quote!(*mut #element),
    }
}

/// The parameter's type in the canonical ABI.
pub fn canonical_param(param: &Param) -> TokenStream {
    passed(param, canonical(&param.kind))
}

pub fn canonical_return(function: &Function) -> TokenStream {
    function.returns.as_ref().map_or(quote!(()), canonical)
}

/// A length as a `usize`. `attempt` wraps a step that can fail.
pub fn length(length: &Expression, attempt: fn(TokenStream) -> TokenStream) -> TokenStream {
    match length {
        Expression::Param(name) => {
            let name = ident(name);
            quote!(lengths::length(#name))
        }
        Expression::Call(..) => attempt(shape_call(length)),
    }
}

/// Whether an input is significant.
pub fn significant(param: &Param, attempt: fn(TokenStream) -> TokenStream) -> TokenStream {
    param.when.as_ref().map_or(quote!(true), |condition| attempt(shape_call(condition)))
}

fn shape_call(expression: &Expression) -> TokenStream {
    match expression {
        Expression::Param(name) => ident(name).into_token_stream(),
        Expression::Call(function, arguments) => {
            let (function, arguments) = (ident(function), arguments.iter().map(|name| ident(name)));
            quote!(lengths::#function(#(#arguments),*))
        }
    }
}

pub fn question_mark(step: TokenStream) -> TokenStream {
    quote!(#step?)
}
