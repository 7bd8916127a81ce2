//! The list of functions, and the arrays from which the hub fills its tables.

use super::rust;
use crate::Spec;
use crate::function::{Direction, Fallback, Function, Role};
use crate::kind::camel_case;
use proc_macro2::TokenStream;
use quote::quote;

pub fn tables(spec: &Spec) -> TokenStream {
    let count = spec.functions.len();
    let variants: Vec<_> = spec.functions.iter().map(|f| rust::camel(&f.name)).collect();
    let facts = spec.functions.iter().map(facts);
    let entries = |path: fn(&Function) -> Option<TokenStream>| {
        let entries = spec.functions.iter().map(|function| match path(function) {
            Some(path) => quote!(Entry(#path as *const ())),
            None => quote!(Entry::NONE),
        });
        quote!([#(#entries),*])
    };
    let to_backend = entries(|f| (f.traits.role != Role::Local).then(|| fastest_stub(f)));
    let every = entries(|function| Some(stub(function)));
    let hot = entries(|function| function.traits.hot.then(|| fastest_stub(function)));
    let served = entries(|f| (f.traits.role != Role::Translated).then(|| adapter(f, "served")));
    let traced = entries(|function| Some(adapter(function, "traced")));
    let recovering =
        entries(|function| function.returns_code().then(|| adapter(function, "recovering")));
    let own = entries(|function| function.given_requests().map(|_| adapter(function, "own")));
    let fallbacks = entries(|function| {
        let is_alias = matches!(function.traits.fallback, Fallback::As(_));
        (function.traits.role != Role::Local && !is_alias).then(|| adapter(function, "fallback"))
    });
    quote! {
        pub const COUNT: usize = #count;
        /// A function's slot in every table.
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        #[repr(u16)]
        pub enum Function { #(#variants),* }
        pub static ALL: [Function; COUNT] = [#(Function::#variants),*];
        pub static FACTS: [Facts; COUNT] = [#(#facts),*];
        pub static SERVED: [Entry; COUNT] = #served;
        pub static TRACED: [Entry; COUNT] = #traced;
        pub static OWN: [Entry; COUNT] = #own;
        pub static FALLBACKS: [Entry; COUNT] = #fallbacks;
        pub const fn recovering_entries() -> [Entry; COUNT] { #recovering }
        pub const fn backend_stubs<O: Side, I: Side>() -> [Entry; COUNT] { #to_backend }
        pub const fn all_stubs<O: Side, I: Side>() -> [Entry; COUNT] { #every }
        pub const fn hot_stubs<O: Side, I: Side>() -> [Entry; COUNT] { #hot }
    }
}

fn stub(function: &Function) -> TokenStream {
    let name = rust::snake(&function.name);
    quote!(stubs::#name::<O, I>)
}

fn fastest_stub(function: &Function) -> TokenStream {
    let name = rust::snake(&function.name);
    if super::quick::has_quick_stub(function) {
        quote!(quick_stubs::#name::<O, I>)
    } else {
        stub(function)
    }
}

fn adapter(function: &Function, module: &str) -> TokenStream {
    let (module, name) = (rust::ident(module), rust::snake(&function.name));
    quote!(adapters::#module::#name)
}

fn facts(function: &Function) -> TokenStream {
    let name = std::ffi::CString::new(function.name.as_str()).expect("a name is one word");
    let name = proc_macro2::Literal::c_string(&name);
    let works_on =
        |kind| function.params.iter().any(|p| p.is(kind) && p.direction != Direction::Out);
    let is_file = function.chapter == "io";
    let errors = match function.error_object() {
        _ if function.is_tool() => quote!(ErrorsGo::Nowhere),
        // Until there is a file, its errors go to the handler of MPI_FILE_NULL.
        object if is_file && object.is_none_or(|param| !param.is("file")) => {
            quote!(ErrorsGo::ToFileNull)
        }
        Some(param) => {
            let kind = rust::ident(&camel_case(&param.kind.name));
            quote!(ErrorsGo::To(HandleKind::#kind))
        }
        None if works_on("request") || works_on("message") => quote!(ErrorsGo::ToOperation),
        None => quote!(ErrorsGo::ToDefault),
    };
    let relation = match &function.traits.fallback {
        Fallback::As(other) => {
            let other = rust::slot(other);
            quote!(Relation::StandIn(#other))
        }
        Fallback::FillWithout(other) => {
            let other = rust::slot(other);
            quote!(Relation::Needs(#other))
        }
        Fallback::Repeats(_) => quote!(Relation::MpixTwin),
        _ => quote!(Relation::None),
    };
    let needs_backend = function.traits.role == Role::Translated
        && matches!(function.traits.fallback, Fallback::Unsupported | Fallback::FillLarge);
    let is_persistent_collective = function.is_persistent_collective();
    quote!(Facts { is_persistent_collective: #is_persistent_collective, name: #name, errors: #errors, relation: #relation, needs_backend: #needs_backend })
}
