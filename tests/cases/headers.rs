//! The spec against every backend's real header.

use anympi_backends::elf::Elf;
use anympi_generator::abi::{Abi, Value};
use anympi_generator::{Spec, emit};
use anympi_tests::{Backend, Job};
use quote::ToTokens;
use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Write;

/// Where a release differs from its family's description, and why that does no harm.
const DIFFERENCES: &[(&str, &str, &str)] = &[
    ("intel", "MPI_BSEND_OVERHEAD", "88, which the suite shows to be enough on every backend"),
    ("mpich3", "MPI_Errhandler_create", "its callback's type has an older name"),
];

pub fn spec() -> Spec {
    Spec::load(&Spec::directory()).unwrap()
}

/// Every word of the header, with the definitions of its macros.
pub fn words_of_header(backend: &Backend) -> BTreeSet<String> {
    let job = Job::new("cc").args(["-E", "-dD", "-P", "-xc", "-"]).args(options(backend));
    let text = job.input("#include <mpi.h>\n").succeeds().output;
    text.split(|c: char| !c.is_alphanumeric() && c != '_').map(String::from).collect()
}

fn options(backend: &Backend) -> Vec<String> {
    let abi = (backend.fact("family") == "standard").then(|| "-DMPI_ABI".into());
    [format!("-I{}", backend.fact("include"))].into_iter().chain(abi).collect()
}

/// Each function's types. `const` and typedefs of `int` change nothing in an ABI.
fn signatures(header: &str, options: &[String]) -> BTreeMap<String, String> {
    let builder = bindgen::builder().header_contents("all.h", header).clang_args(options);
    let code = builder
        .allowlist_function("MPI_.*")
        .formatter(bindgen::Formatter::None)
        .generate()
        .unwrap();
    let mut all = BTreeMap::new();
    for item in syn::parse_file(&code.to_string()).unwrap().items {
        let syn::Item::ForeignMod(block) = item else { continue };
        let syn::ForeignItem::Fn(syn::ForeignItemFn { sig, .. }) = &block.items[0] else {
            continue;
        };
        let types = sig.inputs.iter().map(|input| match input {
            syn::FnArg::Typed(param) => param.ty.to_token_stream().to_string(),
            syn::FnArg::Receiver(_) => unreachable!(),
        });
        let text =
            format!("({}) {}", Vec::from_iter(types).join(", "), sig.output.to_token_stream());
        let text = text.replace(":: std :: os :: raw :: ", "").replace("* const", "* mut");
        all.insert(sig.ident.to_string(), text.replace("MPI_Fint", "c_int"));
    }
    all
}

fn assert_only_known(backend: &Backend, mut differences: Vec<(String, String)>) {
    let is_known = |name: &str| {
        DIFFERENCES.iter().any(|known| known.0.contains(&backend.name) && known.1 == name)
    };
    differences.retain(|(name, _)| !is_known(name));
    assert!(differences.is_empty(), "{}: {differences:?}", backend.name);
}

#[test]
#[cfg_attr(feature = "pypi-only", ignore = "needs Debian's packages")]
fn signatures_are_the_vendors() {
    let spec = spec();
    let removed = spec
        .functions
        .iter()
        .filter(|function| function.traits.vendor && !function.name.contains("f08"));
    let removed: String =
        removed.map(|function| emit::prototype(function, &function.name) + ";\n").collect();
    let ours = signatures(&(emit::header(&spec) + &removed), &[]);
    crate::on_each_backend(|backend| {
        let theirs = signatures("#include <mpi.h>", &options(backend));
        let shared = Vec::from_iter(
            theirs.iter().filter_map(|(name, theirs)| Some((name, theirs, ours.get(name)?))),
        );
        assert!(shared.len() > 370, "only {} functions were compared", shared.len());
        let different = shared.into_iter().filter(|(_, theirs, ours)| theirs != ours);
        assert_only_known(
            backend,
            different.map(|(name, theirs, _)| (name.clone(), theirs.clone())).collect(),
        );
    });
}

/// A C condition for each name, which holds if the header agrees with the description.
fn conditions(spec: &Spec, abi: &Abi) -> Vec<(String, String)> {
    let mut all = Vec::new();
    let limits = abi.limits.iter().map(|(name, &limit)| (name, Value::Number(limit as i64)));
    let others = spec
        .standard
        .shared
        .iter()
        .chain(&abi.header)
        .map(|(name, one)| (name, Value::Number(one.1)));
    let tables = abi.tables().flat_map(|table| table.2).map(|(name, value)| (name, value.clone()));
    for (name, value) in tables.chain(limits).chain(others) {
        let condition = match value {
            Value::Number(number) => format!("(int)(intptr_t){name} == (int){number}"),
            Value::AddressOf(symbol) => format!("(void *){name} == dlsym(0, \"{symbol}\")"),
            Value::StoredIn(symbol) => {
                format!("(void *){name} == *(void **)dlsym(0, \"{symbol}\")")
            }
            Value::Absent => format!("(intptr_t){name} == (intptr_t)MPI_DATATYPE_NULL"),
        };
        // A library that is built without a datatype defines it as null.
        let is_datatype = abi.handles["datatype"].contains_key(name);
        let or_null =
            if is_datatype { format!(" || {name} == MPI_DATATYPE_NULL") } else { String::new() };
        all.push((name.clone(), condition + &or_null));
    }
    let status = &abi.status;
    let layout = format!(
        "sizeof(MPI_Status) == {} && _Alignof(MPI_Status) == {}",
        status.size, status.alignment
    );
    all.push(("MPI_Status".into(), layout));
    for (field, offset) in
        [("MPI_SOURCE", status.source), ("MPI_TAG", status.tag), ("MPI_ERROR", status.error)]
    {
        all.push((field.into(), format!("offsetof(MPI_Status, {field}) == {offset}")));
    }
    all.push(("MPI_Comm".into(), format!("sizeof(MPI_Comm) == {}", abi.handle_bytes)));
    all.extend(
        ["MPI_Aint", "MPI_Count", "MPI_Offset", "MPI_File"]
            .map(|name| (name.into(), format!("sizeof({name}) == 8"))),
    );
    all
}

#[test]
fn a_constant_is_used_from_the_release_that_has_it() {
    crate::on_each_backend(|backend| {
        let described = match backend.fact("family") {
            "mpich" => &anympi_abi::MPICH,
            "openmpi" => &anympi_abi::OPENMPI,
            _ => return,
        };
        let (words, library) =
            (words_of_header(backend), Elf::open(&backend.path("library")).unwrap());
        let release =
            described.of_release(|function| library.has_export(function.to_str().unwrap()));
        for pair in anympi_abi::ConstantKind::ALL.iter().flat_map(|&kind| release.constants(kind).0)
        {
            assert_eq!(pair.encoded.is_some(), words.contains(pair.name), "{}", pair.name);
        }
    });
}

#[test]
fn constants_and_layouts_are_the_vendors() {
    let spec = spec();
    crate::on_each_backend(|backend| {
        let words = words_of_header(backend);
        let mut conditions = conditions(&spec, spec.abi(backend.fact("family")).unwrap());
        // Open MPI defines what was removed as an error.
        let is_poisoned = |name: &str| {
            backend.fact("family") == "openmpi" && ["MPI_LB", "MPI_UB"].contains(&name)
        };
        conditions.retain(|(name, _)| words.contains(name) && !is_poisoned(name));
        assert!(conditions.len() > 270, "only {} constants were compared", conditions.len());
        let mut code = String::from("#include <mpi.h>\n#include <dlfcn.h>\n#include <stddef.h>\n");
        code += "#include <stdint.h>\n#include <stdio.h>\nint main(void) {\nint v; MPI_Get_version(&v, &v);\n";
        for (name, condition) in &conditions {
            writeln!(code, "if (!({condition})) puts(\"{name}\");").unwrap();
        }
        let (folder, library) = (tempfile::tempdir().unwrap(), backend.path("library"));
        let built = folder.path().join("constants");
        let job =
            Job::new("cc").args(["-w", "-xc", "-", "-xnone"]).args(options(backend)).arg(&library);
        job.arg("-o").arg(&built).input(&(code + "}")).succeeds();
        let output =
            Job::new(built).env("LD_LIBRARY_PATH", library.parent().unwrap()).succeeds().output;
        assert_only_known(
            backend,
            output.lines().map(|name| (name.into(), String::new())).collect(),
        );
    });
}
