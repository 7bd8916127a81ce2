//! The Fortran bindings, with one module for each product.

mod blocks;
mod constants;
mod entries;
mod files;
mod instance;
mod instances;
mod interfaces;
mod names;
mod procedures;
mod rules;
mod sections;

pub use blocks::tables as fortran_blocks;
pub use files::files as fortran_files;

/// The generated modules of the Fortran libraries' crate.
pub fn fortran(spec: &crate::Spec) -> Vec<(&'static str, proc_macro2::TokenStream)> {
    vec![
        ("entries.rs", entries::entries(spec)),
        ("instances.rs", instances::all(spec)),
        ("descriptors.rs", sections::descriptors(spec)),
    ]
}
