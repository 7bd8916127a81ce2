//! The common blocks and variables that hold the sentinels.

use super::names;
use crate::Spec;
use crate::emit::rust::ident;
use crate::fortran::Library;
use crate::kind::camel_case;
use proc_macro2::TokenStream;
use quote::quote;

pub struct Block<'a> {
    pub name: &'a str,
    pub symbols: Vec<String>,
    pub bytes: usize,
    /// Each with its offset.
    pub sentinels: Vec<(&'a str, usize)>,
}

pub fn blocks<'a>(spec: &Spec, library: &'a Library) -> Vec<Block<'a>> {
    let integer = if library.has_wide_integers { 8 } else { 4 };
    let status = super::rules::abi_of(spec, library).status.size / 4 * integer;
    let block = |(name, members): (&'a String, &'a Vec<String>)| {
        let (mut bytes, mut sentinels) = (0, Vec::new());
        for member in members {
            sentinels.push((member.as_str(), bytes));
            bytes += match member {
                _ if member.starts_with("status") => status,
                _ if member.starts_with("argv") => 1,
                _ => integer,
            };
        }
        Block { name, symbols: names::of_variable(spec, name), bytes, sentinels }
    };
    let is_common = |block: &Block| !block.name.contains(['=', ':']);
    library
        .blocks
        .iter()
        .map(block)
        .filter(|it| is_common(it) || !library.has_wide_integers)
        .collect()
}

pub fn tables(spec: &Spec) -> TokenStream {
    let layouts = spec.fortran.libraries.iter().map(|(name, library)| {
        let dialect = library.dialect.as_ref();
        let blocks = blocks(spec, library).into_iter().map(|block| {
            let Block { symbols, bytes, .. } = block;
            let is_of_dialect = dialect.is_some_and(|it| it.block == block.name);
            let (members, offsets): (Vec<_>, Vec<_>) =
                block.sentinels.iter().map(|it| (ident(&camel_case(it.0)), it.1)).unzip();
            quote!(Block {
                symbols: &[#(#symbols),*],
                bytes: #bytes,
                sentinels: &[#((Sentinel::#members, #offsets)),*],
                is_of_dialect: #is_of_dialect,
            })
        });
        let imports = dialect.iter().flat_map(|it| &it.modern_imports);
        let (constant, file) = (ident(&name.to_uppercase()), spec.libraries.fortran_files(name)[0]);
        quote!(pub const #constant: Layout =
            Layout { file: #file, blocks: &[#(#blocks),*], modern_dialect: &[#(#imports),*] };)
    });
    let all = spec.fortran.libraries.keys().map(|name| ident(&name.to_uppercase()));
    let compilers = spec.fortran.compilers.values().flat_map(|it| &it.copies_values);
    quote!(#(#layouts)* const BY_REFERENCE: &[&str] = &[#(#compilers),*]; pub const LAYOUTS: &[Layout] = &[#(#all),*];)
}
