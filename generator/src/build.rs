//! What the crates' build scripts do.

use crate::{Spec, emit};
use std::path::PathBuf;

/// The whole of a build script: loads the spec and writes the files that `emit` returns.
pub fn build_texts(emit: impl FnOnce(&Spec) -> Vec<(&'static str, String)>) {
    let directory = Spec::directory();
    println!("cargo::rerun-if-changed={}", directory.display());
    let spec = match Spec::load(&directory) {
        Ok(spec) => spec,
        Err(error) => return println!("cargo::error={}", error.to_string().replace('\n', " ")),
    };
    let out = PathBuf::from(std::env::var_os("OUT_DIR").expect("cargo runs build scripts"));
    for (name, text) in emit(&spec) {
        std::fs::write(out.join(name), text).expect("OUT_DIR is writable");
    }
}

/// The same for Rust files, which are laid out for people to read.
pub fn build(emit: impl FnOnce(&Spec) -> Vec<(&'static str, proc_macro2::TokenStream)>) {
    let laid_out = |(name, code)| {
        let file = syn::parse2(code).unwrap_or_else(|error| panic!("{name} is not Rust: {error}"));
        (name, prettyplease::unparse(&file))
    };
    build_texts(|spec| emit(spec).into_iter().map(laid_out).collect());
}

/// The whole of a front's build script.
pub fn build_front(abi: &str) {
    build(|spec| {
        // The backend holds pointers into a front, so it must never be unloaded.
        let soname = spec.libraries.soname(abi);
        println!("cargo::rustc-cdylib-link-arg=-Wl,-soname,{soname},-z,nodelete");
        vec![("exports.rs", emit::exports(spec, abi))]
    });
}
