//! What the fronts export, against the real libraries.

use crate::headers::{spec, words_of_header};
use anympi_tests::installed;
use object::{Object, ObjectSymbol, SymbolKind};
use std::collections::BTreeMap;
use std::path::Path;

/// The starts of the names that a vendor's header declares and that we leave out on purpose.
const LEFT_OUT: &[(&str, &str)] = &[
    (
        "MPIX_",
        "extensions; bindings import them weakly, so an export that only fails would be worse",
    ),
    ("MPI_Session_set_info", "Open MPI 5.0 has it from a draft of MPI 4.0"),
    ("QMPI", "MPICH's experimental tool interface"),
];

/// By name, with the size of each data object.
fn exports(library: &Path) -> BTreeMap<String, Option<u64>> {
    let bytes = std::fs::read(library).unwrap();
    let file = object::File::parse(&*bytes).unwrap();
    let defined = file.dynamic_symbols().filter(|symbol| symbol.is_definition());
    let entry = |symbol: object::Symbol| {
        (symbol.name().unwrap().into(), (symbol.kind() == SymbolKind::Data).then(|| symbol.size()))
    };
    defined.map(entry).collect()
}

#[test]
fn a_vendor_front_has_all_that_its_vendor_s_header_can_import() {
    crate::on_each_backend(|backend| {
        let (family, library) = (backend.fact("family"), backend.path("library"));
        let name = if family == "standard" { "libmpi_abi.so" } else { "libmpi.so" };
        let folder = installed("lib/anympi").join(family);
        let mut ours = exports(&folder.join(name));
        // The vendors keep a few things in their C library that only Fortran uses.
        let fortran = exports(&folder.join(spec().libraries.fortran_files(family)[0]));
        ours.extend(
            fortran.into_iter().filter(|it| it.0.contains("_FN") || it.0.contains("_F08_")),
        );
        let (declared, mut theirs) = (words_of_header(backend), exports(&library));
        let is_left_out =
            |name: &str| LEFT_OUT.iter().any(|out| name.trim_start_matches('P').starts_with(out.0));
        theirs.retain(|name, _| declared.contains(name) && !is_left_out(name));
        assert!(theirs.len() > 750, "only {} symbols were compared", theirs.len());
        theirs.retain(|name, size| ours.get(name) != Some(size));
        assert!(theirs.is_empty(), "{}: missing or of another size: {theirs:?}", backend.name);
    });
}

#[test]
fn the_standard_front_has_each_function_twice_and_nothing_of_a_vendor_s() {
    let mut ours = exports(&installed("lib/anympi/standard/libmpi_abi.so.1"));
    for function in spec().functions.iter().filter(|function| !function.traits.vendor) {
        for name in [function.name.clone(), format!("P{}", function.name)] {
            assert_eq!(ours.remove(&name), Some(None), "{name}");
        }
    }
    let is_extra = |name: &str| {
        name.contains("_support") || name.ends_with("_IGNORE") || name.starts_with("anympi_")
    };
    ours.retain(|name, _| !is_extra(name));
    assert!(ours.is_empty(), "{ours:?}");
}
