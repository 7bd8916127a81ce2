//! The report of the functions that no test has called on a family.

use crate::headers::spec;
use anympi_tests::{Backend, program, target};
use std::collections::BTreeSet;

/// The calls that need a launcher or end the job, as the standard front traces them.
fn traced(backend: &Backend) -> BTreeSet<String> {
    let runs = [
        ("dynamic.c", "spawn"),
        ("dynamic.c", "connect"),
        ("process.c", "abort"),
        ("threads.c", ""),
    ];
    let mut called = BTreeSet::new();
    for (source, argument) in runs {
        let job = backend.run("", program("standard", source)).arg(argument);
        let outcome = crate::dynamic::with_ports(job).env("ANYMPI_LOG", "calls").run();
        assert_eq!(outcome.code == Some(0), argument != "abort", "{outcome}");
        let calls =
            outcome.errors.lines().filter_map(|line| line.split_once("] ")?.1.split_once('('));
        called.extend(calls.map(|(name, _)| name.into()));
    }
    called
}

/// Writes the report, and asserts that it lists no function. `generated` are those that have had
/// arguments from the spec, none of them wrong on purpose.
pub fn report<'a>(backend: &Backend, generated: impl Iterator<Item = &'a String>) {
    let (spec, mut called) = (spec(), traced(backend));
    called.extend(generated.cloned());
    let all =
        Vec::from_iter(spec.functions.iter().filter(|it| !it.traits.vendor).map(|it| &*it.name));
    let missed = Vec::from_iter(all.iter().copied().filter(|name| !called.contains(*name)));
    let family = backend.fact("family");
    let (count, list) = (missed.len(), missed.join(" "));
    let text = format!("{family}: {count} of {} functions were not called: {list}\n", all.len());
    std::fs::write(target().join(format!("uncalled-{family}.txt")), &text).unwrap();
    assert!(missed.is_empty(), "{text}");
}
