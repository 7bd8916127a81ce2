//! The ABI descriptions as Rust: a type for each kind, the canonical constants, and each ABI's values.

use super::rust::{self, ident};
use crate::Spec;
use crate::abi::{Abi, Tables, Value};
use crate::kind::camel_case;
use proc_macro2::{Ident, Literal, TokenStream};
use quote::quote;

pub fn descriptions(spec: &Spec) -> TokenStream {
    let (types, constants) = (types(&spec.standard), constants(&spec.standard));
    let descriptions = spec.abis().map(|abi| description(&spec.standard, abi));
    quote!(#types #constants #(#descriptions)*)
}

fn type_name(kind: &str) -> Ident {
    ident(&if kind == "error_code" { "Code".into() } else { camel_case(kind) })
}

fn type_names(tables: &Tables) -> Vec<Ident> {
    tables.keys().map(|kind| type_name(kind)).collect()
}

fn types(standard: &Abi) -> TokenStream {
    let (handles, constants) = (type_names(&standard.handles), type_names(&standard.constants));
    let (flags, sentinels) = (type_names(&standard.flags), type_names(&standard.sentinels));
    let nulls = standard.handles.values().map(|table| ident(table.keys().next().expect("a null")));
    let limits = standard.limits.keys().map(|name| rust::snake(name));
    quote! {
        handle_types!(#(#handles = #nulls),*);
        constant_types!(#(#constants),* ; #(#flags),*);
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum SentinelKind { #(#sentinels),* }
        #[derive(Clone, Copy)]
        pub struct Limits { #(pub #limits: usize),* }
    }
}

fn constants(standard: &Abi) -> TokenStream {
    let mut items = TokenStream::new();
    for (section, kind, table) in standard.tables().filter(|table| table.1 != "status") {
        let kind = type_name(kind);
        for (name, value) in table {
            let (name, number) = (ident(name), value.number().expect("the spec was checked"));
            let value = match section {
                "sentinels" => Literal::u64_unsuffixed(number as u64),
                _ => Literal::i64_unsuffixed(number),
            };
            items.extend(quote!(pub const #name: #kind = #kind(#value);));
        }
    }
    for (name, (_, value)) in
        standard.shared.iter().chain(&standard.header).filter(|c| c.1.0 == "int")
    {
        let (name, value) = (ident(name), Literal::i64_unsuffixed(*value));
        items.extend(quote!(pub const #name: c_int = #value;));
    }
    items
}

fn symbol(name: &str) -> Literal {
    Literal::c_string(&std::ffi::CString::new(name).expect("one word"))
}

fn source(value: &Value) -> TokenStream {
    match value {
        Value::Number(number) => {
            let number = Literal::u64_unsuffixed(*number as u64);
            quote!(Source::Number(#number))
        }
        Value::AddressOf(name) => {
            let name = symbol(name);
            quote!(Source::AddressOf(#name))
        }
        Value::StoredIn(name) => {
            let name = symbol(name);
            quote!(Source::StoredIn(#name))
        }
        Value::Absent => quote!(Source::Absent),
    }
}

/// Handles or sentinels, in the order of the standard's description.
fn named(standard: &Tables, own: &Tables, abi: &Abi, kinds: TokenStream) -> TokenStream {
    let entries = standard.iter().flat_map(|(kind, table)| {
        let (variant, kinds) = (type_name(kind), kinds.clone());
        table.iter().map(move |(name, canonical)| {
            let canonical = Literal::u64_unsuffixed(canonical.number().unwrap_or_default() as u64);
            let source = source(&own[kind][name]);
            let integer = own[kind][name].number().map(|number| number as i32);
            let integer = integer.or(abi.integers.get(name).copied()).unwrap_or(-1);
            quote!(Named {
                name: #name, kind: #kinds::#variant, canonical: #canonical, source: #source,
                integer: #integer,
            })
        })
    });
    quote!(&[#(#entries),*])
}

fn pairs(standard: &Tables, own: &Tables) -> Vec<TokenStream> {
    let table = |(kind, table): (&String, &indexmap::IndexMap<String, Value>)| {
        let pairs = table.iter().filter_map(|(name, canonical)| {
            let canonical = Literal::i64_unsuffixed(canonical.number()?);
            let own = own[kind][name].number().map(Literal::i64_unsuffixed);
            let own = own.map_or(quote!(None), |own| quote!(Some(#own)));
            Some(quote!(Pair { name: #name, canonical: #canonical, encoded: #own }))
        });
        quote!(Pairs(&[#(#pairs),*]))
    };
    standard.iter().map(table).collect()
}

fn description(standard: &Abi, abi: &Abi) -> TokenStream {
    let name = ident(&abi.name.to_uppercase());
    let Abi { title, handle_bytes, status, info, .. } = abi;
    let crate::abi::StatusLayout { size, alignment, source, tag, error } = status;
    let crate::abi::InfoLimits { longest_key, longest_value, empty_values } = info;
    let (limits, values) = (abi.limits.keys().map(|name| rust::snake(name)), abi.limits.values());
    let Abi { is_standard, optional_request_callbacks, reads_ignored_datatypes, .. } = abi;
    let (keyval_offset, first_keyval) = (abi.fortran.keyval_offset, abi.first_keyval as i32);
    let paired = abi.pair_datatypes.iter().map(|name| ident(name));
    let recent = abi.recent_datatypes.iter().map(|name| ident(name));
    let vendor_only = abi.vendor_datatypes.iter().map(|name| ident(name));
    let handles = named(&standard.handles, &abi.handles, abi, quote!(HandleKind));
    let sentinels = named(&standard.sentinels, &abi.sentinels, abi, quote!(SentinelKind));
    let constants =
        [pairs(&standard.constants, &abi.constants), pairs(&standard.flags, &abi.flags)];
    let constants = constants.concat();
    let gained = abi.gained.iter().map(|(function, names)| {
        let function = symbol(function);
        quote!((#function, &[#(#names),*]))
    });
    quote! {
        pub const #name: Description = Description {
            title: #title,
            is_standard: #is_standard,
            handle_bytes: #handle_bytes,
            first_keyval: #first_keyval,
            optional_request_callbacks: #optional_request_callbacks,
            reads_ignored_datatypes: #reads_ignored_datatypes,
            pair_datatypes: &[#(#paired),*],
            status: StatusLayout {
                size: #size, alignment: #alignment, source: #source, tag: #tag, error: #error,
            },
            info: InfoLimits {
                longest_key: #longest_key, longest_value: #longest_value, empty_values: #empty_values,
            },
            limits: Limits { #(#limits: #values),* },
            fortran_keyval_offset: #keyval_offset,
            recent_datatypes: &[#(#recent),*],
            foreign_datatypes: &[#(#vendor_only),*],
            handles: #handles,
            sentinels: #sentinels,
            constants: &[#(#constants),*],
            gained: &[#(#gained),*],
        };
    }
}
