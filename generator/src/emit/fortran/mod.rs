//! The Fortran bindings, with one module for each product.

mod constants;
mod entries;
mod interfaces;
mod rules;
mod symbols;

pub use constants::include_file;
pub use entries::entries;
pub use interfaces::modules;
pub use symbols::exports;
