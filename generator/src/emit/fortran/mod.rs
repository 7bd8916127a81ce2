//! The Fortran bindings, with one module for each product.

mod blocks;
mod constants;
mod entries;
mod files;
mod instances;
mod interfaces;
mod names;
mod procedures;
mod rules;

pub use blocks::tables as fortran_blocks;
pub use files::files as fortran_files;

/// The generated modules of the Fortran libraries' crate.
pub fn fortran(spec: &crate::Spec) -> Vec<(&'static str, proc_macro2::TokenStream)> {
    vec![
        ("entries.rs", entries::entries(spec)),
        ("instances.rs", instances::all(spec)),
        ("descriptors.rs", instances::descriptors(spec)),
    ]
}
