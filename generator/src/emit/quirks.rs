//! The quirks as Rust.

use super::rust::ident;
use crate::Spec;
use crate::kind::camel_case;
use crate::quirks::{Condition, means};
use proc_macro2::TokenStream;
use quote::quote;

fn test(condition: &Condition) -> TokenStream {
    let vendors = condition.vendors.iter().map(|names| {
        let vendors = names.iter().map(|name| ident(&camel_case(name)));
        quote!(matches!(vendor, #(Vendor::#vendors)|*))
    });
    let from = condition.from.map(|[major, minor]| quote!(release >= [#major, #minor]));
    let before = condition.before.map(|[major, minor]| quote!(release < [#major, #minor]));
    let lacks = condition.lacks.as_ref().map(|name| quote!(!exports(#name)));
    let parts = vendors.chain(from).chain(before).chain(lacks);
    quote!(#(#parts)&&*)
}

pub fn quirks(spec: &Spec) -> TokenStream {
    let names = Vec::from_iter(spec.quirks.keys().map(|name| ident(&camel_case(name))));
    let effects = spec.quirks.values().map(|quirk| &quirk.effect);
    let tests = spec.quirks.values().map(|quirk| {
        let conditions = quirk.when.iter().map(test);
        quote!(#(#conditions)||*)
    });
    let unusable = spec.quirks.values().map(|quirk| {
        let functions =
            spec.functions.iter().filter(|it| quirk.unusable.iter().any(|entry| means(entry, it)));
        let names = functions.map(|function| &function.name);
        quote!(&[#(#names),*])
    });
    quote! {
        #[derive(Clone, Copy)]
        pub enum Quirk { #(#[doc = #effects] #names),* }

        impl Quirk {
            const ALL: &[Self] = &[#(Self::#names),*];

            fn holds(self, vendor: Vendor, release: [u32; 2], exports: impl Fn(&str) -> bool) -> bool {
                match self { #(Self::#names => #tests),* }
            }

            fn unusable(self) -> &'static [&'static str] {
                match self { #(Self::#names => #unusable),* }
            }
        }
    }
}
