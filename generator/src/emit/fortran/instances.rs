//! The entries of each Fortran library. The linker gives them the names that programs call.

use super::entries::{declared, entry_name};
use super::instance::{Instance, binding, dialect};
use super::rules::{abi_of, bound, detaches, has_choice, is_choice, params, wide_form};
use super::sections::{plan, plan_name};
use super::{names, procedures};
use crate::Spec;
use crate::emit::exports::is_exported;
use crate::emit::rust::ident;
use crate::fortran::Library;
use crate::function::{Function, Param};
use crate::kind::Class;
use proc_macro2::{Ident, TokenStream};
use quote::{format_ident, quote};

pub fn all(spec: &Spec) -> TokenStream {
    let in_c =
        bound(spec).flat_map(|it| ["", "P"].map(|start| format_ident!("{start}{}", it.name)));
    let plans = bound(spec).filter(|it| has_choice(it)).map(|function| plan(spec, function));
    let libraries = spec.fortran.libraries.iter().map(|(name, library)| {
        let (arrive, binding) = (format_ident!("anympi_{name}_arrive"), binding(name));
        let code = instances(spec, name, library).into_iter().map(|instance| instance.code);
        quote! {
            #[unsafe(no_mangle)]
            extern "C" fn #arrive(services: &&'static dyn Services) { front::connect(*services); sentinels::arrive::<#binding>(); }
            #(#code)*
        }
    });
    quote!(unsafe extern "C" { #(fn #in_c();)* } #(#plans)* #(#libraries)*)
}

pub fn instances(spec: &Spec, name: &str, library: &Library) -> Vec<Instance> {
    let abi = abi_of(spec, library);
    let mut all = procedures::instances(spec, name, library);
    let twins = Vec::from_iter(abi.fortran.twins.iter().map(String::as_str));
    for function in bound(spec).filter(|function| is_exported(function, abi)) {
        let is_classic = !function.name.ends_with("_c");
        let called = match library.has_wide_integers {
            true => wide_form(spec, function).filter(|_| is_classic),
            false => Some(function),
        };
        let Some(called) = called else { continue };
        // A tool sees the call once: under the C name unless Fortran has used the profiling name.
        for (prefix, starts) in [("", &["mpi"][..]), ("P", &twins)] {
            let own = format_ident!("anympi_{name}_{prefix}{}", function.name);
            let callee = format_ident!("{prefix}{}", called.name);
            let (entry, binding, (names, returns)) =
                (entry_name(called), binding(name), declared(called));
            let call =
                |binding: &TokenStream| quote!(entries::#entry::<#binding>(#callee, #(#names),*));
            let define = |name: Ident, body: TokenStream, symbols| Instance {
                code: quote! {
                    #[unsafe(no_mangle)]
                    unsafe extern "C" fn #name(#(#names: Address),*) #returns { #body }
                },
                name,
                symbols,
            };
            let classic = starts.iter().flat_map(|start| names::classic(function, start));
            let mut classic = Vec::from_iter(classic.filter(|_| is_classic));
            if !library.has_wide_integers {
                let modern =
                    starts.iter().flat_map(|it| names::modern(function, abi, it)).collect();
                let mut variant = |binding: TokenStream, suffix: &str| {
                    let name = format_ident!("{own}{suffix}");
                    all.extend(
                        (name != own).then(|| define(name.clone(), call(&binding), Vec::new())),
                    );
                    with_descriptors(function, abi.fortran.descriptors, &binding, &name)
                };
                let takes_callback =
                    function.params.iter().any(|it| it.kind.class == Class::Callback);
                let is_special = detaches(function) || takes_callback;
                let usual = match is_special {
                    true => variant(quote!(bindings::Modern<#binding>), "_modern"),
                    false => variant(binding.clone(), ""),
                };
                let differs = |it: &Param| it.kind.is_handle() || it.kind.c == "MPI_Status";
                let body = if library.dialect.is_some()
                    && (is_special || function.params.iter().any(differs))
                {
                    let theirs = variant(dialect(name), "_dialect");
                    Some(
                        quote!(if sentinels::has_modules::<#binding>(Modules::ModernDialect) { #theirs } else { #usual }),
                    )
                } else {
                    (is_special || has_choice(function) && abi.fortran.descriptors).then_some(usual)
                };
                match body {
                    Some(body) => all.push(define(format_ident!("{own}_f08"), body, modern)),
                    None => classic.extend(modern),
                }
            }
            all.push(define(own, call(&self::binding(name)), classic));
        }
    }
    all
}

/// Resolves each descriptor, and calls the entry that takes addresses.
fn with_descriptors(
    function: &Function,
    has_descriptors: bool,
    binding: &TokenStream,
    plain: &Ident,
) -> TokenStream {
    let (names, plan) = (declared(function).0, plan_name(function));
    let buffers =
        Vec::from_iter(params(function).filter(|it| is_choice(it)).map(|it| ident(&it.name)));
    if buffers.is_empty() || !has_descriptors {
        return quote!(#plain(#(#names),*));
    }
    quote!(match (#(descriptors::start(#buffers),)*) {
        (#(Some(#buffers),)*) => #plain(#(#names),*),
        _ => sections::call::<#binding>(&#plan, #plain as Address, &[#(#names),*]),
    })
}
