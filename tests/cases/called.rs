//! The report of the functions that no test has called with success on a family.

use crate::headers::spec;
use anympi_tests::{Backend, program, target};
use std::collections::{BTreeMap, BTreeSet};

/// Starts of names that can only be refused on a family. `erroneous.rs` checks that they are.
const NOTHING_TO_WORK_ON: &[(&str, &[&str], &str)] = &[
    ("", &["MPI_Abi_set_fortran_"], "the Fortran ABI is always set already"),
    ("", &["MPI_T_event_", "MPI_T_source_get_"], "no backend has an event"),
    ("", &["MPI_T_pvar_write", "MPI_T_pvar_readreset"], "no backend has a variable to write"),
    ("mpich", &["MPI_T_pvar_", "MPI_T_enum_"], "it is built without any"),
    ("", &["MPI_Register_datarep"], "no backend converts data"),
];

/// The calls that need more than the spec can give them, as the standard front traces them.
fn traced(backend: &Backend) -> BTreeSet<String> {
    let runs = [
        ("dynamic.c", "spawn"),
        ("dynamic.c", "connect"),
        ("process.c", "abort"),
        ("threads.c", ""),
        ("suite", ""),
        ("rare_calls.c", ""),
    ];
    let mut called = BTreeSet::new();
    for (source, argument) in runs {
        let job = backend.run("", program("standard", source)).args(argument.split_whitespace());
        let excused = crate::translation::excused(backend).filter(|_| source == "suite");
        let job = job
            .args(excused.map(|case| format!("-{case}")))
            .env("OMPI_MCA_osc", if source == "rare_calls.c" { "sm,pt2pt" } else { "^ucx" });
        let outcome = crate::dynamic::with_ports(job).env("ANYMPI_LOG", "calls").run();
        assert_eq!(outcome.code == Some(0), argument != "abort", "{outcome}");
        // The launcher may drop the last lines of a job that aborts.
        called.extend((outcome.code != Some(0)).then(|| "MPI_Abort".into()));
        let mut successes = BTreeMap::new();
        for line in outcome.errors.lines().filter_map(|line| Some(line.split_once("] ")?.1)) {
            let name = line.split([' ', '(']).next().unwrap();
            *successes.entry(name).or_insert(0) +=
                if line[name.len()..].starts_with('(') { 1 } else { -1 };
        }
        called.extend(successes.iter().filter(|it| *it.1 > 0).map(|it| it.0.to_string()));
    }
    called
}

/// Writes the report, and gives it if it lists any function. `generated` are those that have
/// succeeded with arguments from the spec.
pub fn report<'a>(
    backend: &Backend,
    generated: impl Iterator<Item = &'a String>,
) -> Option<String> {
    let (spec, mut called) = (spec(), traced(backend));
    called.extend(generated.cloned());
    let all =
        Vec::from_iter(spec.functions.iter().filter(|it| !it.traits.vendor).map(|it| &*it.name));
    let family = backend.fact("family");
    let excuses =
        NOTHING_TO_WORK_ON.iter().filter(|it| family.starts_with(it.0)).flat_map(|it| it.1);
    let mut missed = all.clone();
    missed
        .retain(|name| !called.contains(*name) && !excuses.clone().any(|it| name.starts_with(it)));
    let (count, list) = (missed.len(), missed.join(" "));
    let text = format!("{family}: {count} of {} functions have not succeeded: {list}\n", all.len());
    std::fs::write(target().join(format!("uncalled-{family}.txt")), &text).unwrap();
    (!missed.is_empty()).then_some(text)
}
