//! One program for all tests, so that backends and test programs are prepared once.

mod bad_input;
mod behaviour;
mod bindings;
mod called;
mod command;
mod containers;
mod cost;
mod cray;
mod direct;
mod dynamic;
mod erroneous;
mod every_call;
mod exports;
mod extensions;
mod fill_ins;
mod fortran;
mod gpus;
mod harmless;
mod headers;
mod launchers;
mod layers;
mod loading;
mod manual;
mod mpiexec;
mod prefix;
mod releases;
mod resources;
mod site;
mod sonames;
mod standard;
mod swapping;
mod tools;
mod translation;
mod two_abis;
mod ways_in;

/// One builder for each front. The newest headers reach the most functions.
const BUILDERS: [&str; 3] = ["standard", "mpich5", "openmpi5"];

/// Runs `test` on each backend, and reports all that fail.
fn on_each_backend(test: impl Fn(&'static anympi_tests::Backend) + std::panic::RefUnwindSafe) {
    let mut failed = anympi_tests::backends();
    failed.retain(|&backend| std::panic::catch_unwind(|| test(backend)).is_err());
    let names: Vec<_> = failed.iter().map(|backend| &backend.name).collect();
    assert!(names.is_empty(), "failed on {names:?}");
}
