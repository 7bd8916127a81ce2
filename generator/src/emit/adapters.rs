//! C functions in the canonical ABI for all that is not a translation: they check the pointers,
//! call the hand-written code and raise its error.

use super::callers::reference;
use super::rust::{self, ident};
use super::{narrow, repeats};
use crate::Spec;
use crate::function::{Direction, Expression, Fallback, Function, Param, Role};
use crate::kind::Class;
use proc_macro2::TokenStream;
use quote::{format_ident, quote};

pub fn adapters(spec: &Spec) -> TokenStream {
    let all = || spec.functions.iter();
    let corrections = all().filter(|it| it.traits.role != Role::Translated).map(|function| {
        let name = function.traits.by.as_deref().map_or(own_name(function), ident);
        let (chapter, front) = (ident(&function.chapter), function.traits.front);
        let call = hand_written(
            function,
            quote!(chapters::#chapter::#name),
            front.then(|| quote!(F::FRONT)),
        );
        let demand = function.lets_errors_return().then(|| note_errors(function));
        adapter(function, front.then(|| quote!(<F: FrontCodec>)), quote!(#demand #call))
    });
    let emulated = all().filter(|function| function.given_requests().is_some()).map(|function| {
        let (chapter, name) = (ident(&function.chapter), own_name(function));
        adapter(
            function,
            None,
            hand_written(function, quote!(chapters::#chapter::emulated::#name), None),
        )
    });
    let fallbacks =
        all().filter(|it| it.has_fallback()).map(|it| adapter(it, None, fallback(spec, it)));
    let tracers = all().map(super::tracers::tracer);
    quote! {
        pub mod tracers { use super::*; #(#tracers)* }
        pub mod corrections { use super::*; #(#corrections)* }
        pub mod emulated { use super::*; #(#emulated)* }
        pub mod fallbacks { use super::*; #(#fallbacks)* }
    }
}

/// A predefined callback and the fatal handler change nothing.
fn note_errors(function: &Function) -> TokenStream {
    let conditions = function.params.iter().filter_map(|param| {
        let name = ident(&param.name);
        let is_handler = (param.is("errhandler") && param.is_by_value())
            .then(|| quote!(#name != MPI_ERRORS_ARE_FATAL));
        is_handler
            .or((param.kind.class == Class::Callback).then(|| quote!(#name.0 >= PREDEFINED_LIMIT)))
    });
    let is_file = function.traits.file_errors;
    quote!(if #is_file #(|| #conditions)* { Demand::Errors.make(); })
}

/// One hand-written function serves both forms of a `large` entry.
fn own_name(function: &Function) -> proc_macro2::Ident {
    rust::snake(function.small.as_ref().unwrap_or(&function.name))
}

fn fallback(spec: &Spec, function: &Function) -> TokenStream {
    let slot = rust::slot(&function.name);
    match &function.traits.fallback {
        Fallback::Fill | Fallback::FillWithout(_) => {
            // Where there is a correction too, that has the plain name.
            let start = if function.traits.role == Role::Hub { "fill_in_" } else { "" };
            let (chapter, name) =
                (ident(&function.chapter), format_ident!("{start}{}", own_name(function)));
            hand_written(function, quote!(chapters::#chapter::#name), None)
        }
        Fallback::Answers(code) => {
            let code = ident(code);
            quote!(raised(#code))
        }
        Fallback::Repeats(other) => {
            repeats::body(function, spec.function(other).expect("the spec was checked"))
        }
        Fallback::Narrow => narrow::body(spec, function),
        _ if function.returns_code() => quote!(unsupported()),
        _ => quote!(indispensable(#slot)),
    }
}

fn adapter(function: &Function, generics: Option<TokenStream>, body: TokenStream) -> TokenStream {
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
    quote!(#apart pub unsafe extern "C" fn #name #generics(#(#names: #types),*) -> #returns { #body })
}

/// The caller's outputs may be uninitialised or one and the same, so the function gets places of ours.
fn hand_written(function: &Function, path: TokenStream, first: Option<TokenStream>) -> TokenStream {
    let is_output = |param: &&Param| param.direction != Direction::In && reference(param).is_some();
    let (mut before, mut after) = (TokenStream::new(), TokenStream::new());
    for param in function.params.iter().filter(is_output) {
        let (name, label) = (ident(&param.name), &param.name);
        let make = ident(if param.direction == Direction::Out { "unwritten" } else { "copied" });
        let is_sure = if param.when.is_some() { quote!(false) } else { quote!(result.is_ok()) };
        before.extend(quote!(let mut #name = arguments::Place::#make(#name, #label)?;));
        after.extend(quote!(#name.write_back(#is_sure);));
    }
    let arguments = first.into_iter().chain(function.params.iter().map(checked));
    quote!(#before let result = #path(#(#arguments),*); #after result)
}

/// The argument as a reference or a slice, wherever the spec says enough to make one.
fn checked(param: &Param) -> TokenStream {
    let (name, label) = (ident(&param.name), &param.name);
    if let (Some(Expression::Param(length)), None) = (param.length(), &param.when)
        && param.kind.class != Class::Status
    {
        let make = match param.direction {
            Direction::In => quote!(slice),
            Direction::InOut => quote!(slice_mut),
            Direction::Out => quote!(Outputs::new),
        };
        let length = ident(length);
        return quote!(arguments::#make(#name, #length, #label)?);
    }
    match reference(param) {
        None => quote!(#name),
        Some(_) if param.kind.class == Class::String => quote!(arguments::string(#name, #label)?),
        Some(_) if param.direction == Direction::In => quote!(arguments::reference(#name, #label)?),
        Some(_) => quote!(&mut #name.value),
    }
}
