//! The names of MPI's libraries, as Rust and for the installer.

use super::rust::ident;
use crate::Spec;
use crate::kind::camel_case;
use proc_macro2::TokenStream;
use quote::quote;

pub fn library_names(spec: &Spec) -> TokenStream {
    let libraries = &spec.libraries;
    let lists = [
        ("BACKEND_FILES", &libraries.backend_files),
        ("INTERNAL_LIBRARIES", &libraries.internal_libraries),
        ("INTERNAL_SYMBOLS", &libraries.internal_symbols),
        ("EXTENSION_SYMBOLS", &libraries.extension_symbols),
        ("TOOLS", &libraries.tools),
    ];
    let lists = lists.map(|(name, words)| {
        let name = ident(name);
        quote!(pub const #name: Words = Words(&[#(#words),*]);)
    });
    let parts = libraries.parts.iter().flat_map(|(abi, parts)| {
        parts.iter().enumerate().map(|(position, part)| {
            let (family, is_c_library) = (ident(&camel_case(abi)), position == 0);
            let (files, patterns) = (&part.files, &part.patterns);
            quote!(Part {
                family: Family::#family,
                is_c_library: #is_c_library,
                files: Words(&[#(#files),*]),
                patterns: Words(&[#(#patterns),*]),
            })
        })
    });
    quote!(#(#lists)* static PARTS: &[Part] = &[#(#parts),*];)
}

/// A line for each front: its name, its soname and those of its companions in C.
pub fn library_files(spec: &Spec) -> String {
    let lines = spec.libraries.parts.iter().map(|(abi, parts)| {
        let files = parts.iter().filter(|part| part.fortran.is_none()).flat_map(|part| &part.files);
        files.fold(abi.clone(), |line, file| line + " " + file) + "\n"
    });
    lines.collect()
}
