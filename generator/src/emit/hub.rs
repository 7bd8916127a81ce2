//! The generated modules of the hub.

use super::{adapters, callers, narrow, stubs, tables};

pub fn hub(spec: &crate::Spec) -> Vec<(&'static str, proc_macro2::TokenStream)> {
    vec![
        ("functions.rs", tables::functions(spec)),
        ("calls.rs", callers::callers(spec)),
        ("stubs.rs", stubs::stubs(spec)),
        ("shortcuts.rs", narrow::shortcuts(spec)),
        ("adapters.rs", adapters::adapters(spec)),
        ("entries.rs", tables::entries(spec)),
    ]
}
