//! The spec against the MPI Forum's own list of functions, and the page that is made from it.

use crate::headers::spec;
use anympi_backends::Quirks;
use anympi_backends::elf::Elf;
use anympi_generator::emit;
use anympi_generator::function::Direction;
use anympi_tests::{Job, backend, core_names, root};

#[test]
fn every_function_has_the_forum_s_parameters() {
    let script = r#". "$0"; once "$outside/standard" wheels "$outside/standard" pympistandard==0.2.0
        find "$outside/standard" -name apis.json -exec cat {} +"#;
    let listed =
        Job::new("bash").args(["-c", script]).arg(root().join("scripts/common.sh")).within(300);
    let listed: serde_json::Value = serde_json::from_str(&listed.succeeds().output).unwrap();
    let (spec, mut compared, mut different) = (spec(), 0, Vec::new());
    for function in &spec.functions {
        let key = function.small.as_ref().unwrap_or(&function.name).to_lowercase();
        let Some(theirs) = listed[&key]["parameters"].as_array() else { continue };
        let is_in_c = |param: &&serde_json::Value| {
            let is_wanted = param["large_only"] != true || function.name.ends_with("_c");
            is_wanted
                && param["kind"] != "VARARGS"
                && !param["suppress"].to_string().contains("c_parameter")
        };
        let theirs: Vec<_> = theirs.iter().filter(is_in_c).collect();
        compared += 1;
        if theirs.len() != function.params.len() {
            different.push(function.name.clone());
        }
        for (ours, theirs) in function.params.iter().zip(theirs) {
            let is_output = theirs["param_direction"] == "out";
            let kind = theirs["kind"].as_str().unwrap();
            let handle = match kind {
                "COMMUNICATOR" => Some("Comm"),
                "DATATYPE" => Some("Datatype"),
                "OPERATION" => Some("Op"),
                "REQUEST" => Some("Request"),
                "WINDOW" => Some("Win"),
                "TAG" => Some("Tag"),
                "KEYVAL" => Some("Keyval"),
                _ => None,
            };
            let is_other_kind =
                handle.is_some_and(|kind| ours.kind.rust != kind) && ours.kind.c != "MPI_Fint";
            if theirs["name"] != ours.name
                || is_output && ours.direction == Direction::In
                || is_other_kind
            {
                different.push(format!("{}: {} ({kind})", function.name, ours.name));
            }
        }
    }
    // This one passes the caller's own tag in and out of the caller's own status.
    different.retain(|one| {
        !one.starts_with("MPI_Status_get_tag: tag") && !one.starts_with("MPI_Status_set_tag: tag")
    });
    assert!(compared > 630 && different.is_empty(), "{compared} were compared: {different:?}");
}

#[test]
fn the_spec_has_the_662_functions_of_the_standard_abi() {
    let words = crate::headers::words_of_header(backend("mpich5-abi"));
    let spec = spec();
    let standard = spec
        .functions
        .iter()
        .filter(|function| !function.traits.vendor && !function.traits.extension);
    let names = Vec::from_iter(standard.map(|function| &function.name));
    assert_eq!(names.iter().filter(|name| words.contains(**name)).count(), 662);
    assert_eq!(names.len(), 662);
}

#[test]
#[cfg_attr(feature = "pypi-only", ignore = "needs Debian's packages")]
fn the_coverage_page_is_current() {
    let spec = spec();
    let names = core_names();
    let exports = names.split_whitespace().map(|name| {
        let library = Elf::open(&backend(name).path("library")).unwrap();
        let release = anympi_backends::release_in(backend(name).fact("release"));
        let quirks = Quirks::of(library.vendor(), release, |name| library.has_export(name));
        let exports = library.exports().map(|name| String::from_utf8_lossy(name).into_owned());
        let works = |name: &String| quirks.unusable().all(|unusable| unusable != name);
        (name, exports.filter(|name| name.starts_with("MPI_")).filter(works).collect())
    });
    let (page, file) =
        (emit::coverage(&spec, &Vec::from_iter(exports)), root().join("docs/coverage.md"));
    if std::env::var_os("UPDATE_DOCS").is_some() {
        std::fs::write(&file, &page).unwrap();
    }
    assert!(std::fs::read_to_string(file).unwrap() == page, "run the tests with UPDATE_DOCS=1");
}
