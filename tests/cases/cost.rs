//! The instructions that each function spends in the front, if it can be called again and again with arguments from the spec.

use crate::every_call::outcomes;
use crate::headers::spec;
use anympi_generator::function::Param;
use anympi_tests::{backend, root};

/// The most that a function may add, where it has a reason to pass its budget.
fn exception(name: &str) -> Option<i64> {
    let list = std::fs::read_to_string(root().join("tests/cost_exceptions.txt")).unwrap();
    let means = |pattern: &str| match pattern.split_once('*') {
        Some((start, end)) => name.starts_with(start) && name.ends_with(end),
        None => name == pattern,
    };
    let lines =
        list.lines().filter(|line| !line.starts_with('#')).filter_map(|line| line.split_once(' '));
    lines.filter(|line| line.1.split(' ').any(means)).map(|line| line.0.parse().unwrap()).max()
}

fn stays_within_budget(name: &str, other: &str) {
    let (spec, mut over) = (spec(), Vec::new());
    for (builder, per_call) in [("standard", 30), (other, 50)] {
        let ends = outcomes(builder, backend(name), &["-DFATAL", "-DCOUNTS"], |_, case| {
            !case.contains(' ')
        });
        let numbers = |end: &str| {
            end.split_once(' ').map(|it| [it.0, it.1].map(|it| it.parse::<i64>().unwrap()))
        };
        let counts = Vec::from_iter(
            ends.iter().filter_map(|(name, end)| Some((spec.function(name)?, numbers(end)?))),
        );
        assert!(
            counts.iter().filter(|it| it.1[0] > 0).count() > 200,
            "too few were counted: {ends:?}"
        );
        for (function, [own, rest]) in counts {
            let is_converted =
                |it: &&Param| it.is_array() && (it.kind.is_translated() || it.narrow.is_some());
            let arrays = function.params.iter().filter(is_converted).count() as i64;
            let budget = per_call.max(rest / 5)
                + 104 * arrays
                + if function.small.is_some() { 10 } else { 0 };
            if own > exception(&function.name).unwrap_or(0).max(budget) {
                over.push(format!("{builder}: {} adds {own} to {rest}", function.name));
            }
        }
    }
    assert!(over.is_empty(), "on {name}:\n{}", over.join("\n"));
}

#[test]
#[cfg_attr(feature = "pypi-only", ignore = "needs Debian's packages")]
fn on_mpich() {
    stays_within_budget("mpich4", "openmpi4");
}

#[test]
#[cfg_attr(feature = "pypi-only", ignore = "needs Debian's packages")]
fn on_open_mpi() {
    stays_within_budget("openmpi4", "mpich4");
}
