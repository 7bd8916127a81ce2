//! The list of functions, and the arrays from which the hub fills its tables.

use super::rust;
use crate::Spec;
use crate::function::{Direction, Fallback, Function, Role};
use crate::kind::camel_case;
use proc_macro2::TokenStream;
use quote::quote;

pub fn functions(spec: &Spec) -> TokenStream {
    let count = spec.functions.len();
    let variants: Vec<_> = spec.functions.iter().map(|f| rust::camel(&f.name)).collect();
    let facts = spec.functions.iter().map(facts);
    quote! {
        pub const COUNT: usize = #count;
        /// A function's slot in every table.
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        #[repr(u16)]
        pub enum Function { #(#variants),* }
        pub static ALL: [Function; COUNT] = [#(Function::#variants),*];
        pub static FACTS: [Facts; COUNT] = [#(#facts),*];
    }
}

pub fn entries(spec: &Spec) -> TokenStream {
    let list = |path| rust::entries(spec, path);
    let to_backend = list(|function| {
        let inner =
            if function.is_direct_in_hub() { quote!(Direct<A, true>) } else { quote!(Backend<A>) };
        (function.traits.role != Role::Local).then(|| stub(function, inner))
    });
    let every = list(|function| Some(stub(function, quote!(I))));
    let direct = list(|function| {
        let inner = if function.traits.unhandled { quote!(Failing) } else { quote!(I) };
        function.is_direct().then(|| stub(function, inner))
    });
    let demands = spec.functions.iter().filter_map(|function| {
        let (slot, demand) =
            (rust::slot(&function.name), rust::ident(&camel_case(function.traits.until.as_ref()?)));
        Some(quote!(#slot => Some(Demand::#demand),))
    });
    let shortcuts = list(|function| {
        let name = rust::snake(&function.name);
        super::narrow::has_shortcut(function).then(|| quote!(shortcuts::#name::<O>))
    });
    let corrections =
        list(|it| (it.traits.role != Role::Translated).then(|| with_front(it, "corrections")));
    let tracers = list(|function| Some(with_front(function, "tracers")));
    let fallbacks =
        list(|function| function.has_fallback().then(|| adapter(function, "fallbacks")));
    quote! {
        pub const fn tracers<F: FrontCodec>() -> [Entry; COUNT] { #tracers }
        pub static FALLBACKS: [Entry; COUNT] = #fallbacks;
        pub const fn corrections<F: FrontCodec>() -> [Entry; COUNT] { #corrections }
        pub const fn backend_stubs<O: Codec, A: Abi>() -> [Entry; COUNT] { #to_backend }
        pub const fn all_stubs<O: Codec, I: Codec>() -> [Entry; COUNT] { #every }
        pub const fn direct_stubs<O: Codec, I: Codec, Failing: Codec>() -> [Entry; COUNT] { #direct }
        /// What ends the time in which a function's correction may be passed by.
        pub fn direct_until(function: Function) -> Option<Demand> { match function { #(#demands)* _ => None } }
        pub const fn shortcuts<O: Exporting>() -> [Entry; COUNT] { #shortcuts }
    }
}

fn stub(function: &Function, inner: TokenStream) -> TokenStream {
    let name = rust::snake(&function.name);
    quote!(stubs::#name::<O, #inner>)
}

fn adapter(function: &Function, module: &str) -> TokenStream {
    let (module, name) = (rust::ident(module), rust::snake(&function.name));
    quote!(adapters::#module::#name)
}

fn with_front(function: &Function, module: &str) -> TokenStream {
    let (path, front) = (adapter(function, module), function.traits.front.then(|| quote!(::<F>)));
    quote!(#path #front)
}

fn facts(function: &Function) -> TokenStream {
    let name = std::ffi::CString::new(function.name.as_str()).expect("a name is one word");
    let name = proc_macro2::Literal::c_string(&name);
    let works_on =
        |kind| function.params.iter().any(|p| p.is(kind) && p.direction != Direction::Out);
    let errors = match function.error_object() {
        _ if function.is_tool() => quote!(ErrorsGo::Nowhere),
        _ if function.traits.file_errors => quote!(ErrorsGo::ToFileNull),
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
    quote!(Facts { name: #name, errors: #errors, relation: #relation, needs_backend: #needs_backend })
}
