//! One module for each thing that the generator writes.

mod adapters;
mod callers;
mod coverage;
mod descriptions;
mod exports;
mod header;
mod introspection;
mod narrow;
mod repeats;
mod rust;
mod stubs;
mod tables;
mod tracers;

pub use coverage::coverage;
pub use descriptions::descriptions;
pub use exports::exports;
pub use header::header;
pub use introspection::{json, tables as introspection};

/// The generated modules of the hub.
pub fn hub(spec: &crate::Spec) -> Vec<(&'static str, proc_macro2::TokenStream)> {
    vec![
        ("stubs.rs", stubs::stubs(spec)),
        ("callers.rs", callers::callers(spec)),
        ("adapters.rs", adapters::adapters(spec)),
        ("tables.rs", tables::tables(spec)),
    ]
}
