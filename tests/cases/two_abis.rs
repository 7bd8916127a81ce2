//! A second MPI ABI in a process is caught before it gets an answer.

use anympi_tests::{Job, anympi, backend, compile, installed, program};
use std::path::PathBuf;

const REFUSAL: &[&str] = &["two MPI ABIs"];

fn module(builder: &str) -> PathBuf {
    compile(builder, "joiner.c", "joiner.so", &["-shared", "-fPIC"])
}

/// Starts MPI through one module, and then asks through another.
fn one_then_other(job: Job, scope: &str, one: &str, other: &str) -> Job {
    job.arg(program("plain", "open_locally.c"))
        .arg(scope)
        .arg(module(one))
        .arg("-s")
        .arg(module(other))
}

#[test]
fn when_both_are_linked() {
    let options = ["-Wl,--no-as-needed", backend("openmpi4").fact("library")];
    let both = compile("mpich4", "hello.c", "two-abis", &options);
    anympi("inspect").arg(&both).is_refused(REFUSAL);
    anympi("run").arg(&both).for_mpi().is_refused(REFUSAL);
    let job = Job::new(both).env("LD_LIBRARY_PATH", installed("lib/anympi/openmpi"));
    job.for_mpi().is_refused(&["two MPI ABIs", "mpich"]);
}

#[test]
fn when_the_second_comes_later() {
    let builders = ["standard", "mpich4", "openmpi4"];
    for (index, backend) in ["openmpi4", "mpich4"].map(backend).into_iter().enumerate() {
        for (one, scope) in (0..3).zip(["-g", "-l"].into_iter().cycle().skip(index)) {
            let [one, other] = [one, (one + 1 + index) % 3].map(|it| builders[it]);
            one_then_other(backend.launcher_after_env(""), scope, one, other).is_refused(REFUSAL);
        }
    }
}

#[test]
fn without_the_auditor_in_either_order() {
    for name in ["openmpi4", "mpich4"] {
        let launcher = || backend(name).launcher();
        one_then_other(launcher(), "-g", name, "standard").is_refused(REFUSAL);
        one_then_other(launcher(), "-g", "standard", name).is_refused(REFUSAL);
        one_then_other(launcher(), "-g", "standard", "standard").passes_on(backend(name));
    }
}

#[test]
fn a_later_part_that_asks_for_the_backend_s_soname_still_gets_the_front() {
    let mpich = backend("mpich4");
    one_then_other(mpich.launcher_after_env(""), "-l", "mpich5", "mpich4").passes_on(mpich);
}

#[test]
fn two_that_are_never_called_are_no_error() {
    let idle = compile("plain", "bystander.c", "idle.so", &["-shared", "-fPIC"]);
    let job = anympi("run").arg(program("plain", "open_locally.c"));
    job.arg("-l").arg(module("mpich4")).arg("-l").arg(module("openmpi4")).arg(idle).succeeds();
}
