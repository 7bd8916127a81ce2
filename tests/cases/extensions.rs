//! Programs that import a vendor's extension, which no front has.

use anympi_tests::{backend, compile, program};
use std::path::PathBuf;

fn library(name: &str, options: &[&str]) -> PathBuf {
    compile("mpich4", "extension.c", name, &[&["-shared", "-fPIC"], options].concat())
}

fn linked_with(name: &str, library: PathBuf) -> PathBuf {
    let options = ["-Wl,-z,now,--no-as-needed", library.to_str().unwrap()];
    compile("mpich4", "extension.c", name, &options)
}

pub fn importer() -> PathBuf {
    compile("mpich4", "extension.c", "extension-now", &["-Wl,-z,now"])
}

#[test]
fn they_start_however_they_are_linked_and_stop_at_a_call() {
    let fixed = [compile("mpich4", "extension.c", "extension-fixed", &["-no-pie", "-fno-plt"])];
    let module = [program("plain", "open_locally.c"), library("extension.so", &[])];
    let (lazy, now) = ([program("mpich4", "extension.c")], [importer()]);
    // MPICH has the function, which must not get the front's handles.
    for backend in ["openmpi4", "mpich5"].map(backend) {
        for words in [&lazy[..], &now, &fixed, &module] {
            backend.launcher_after_env("").args(words).passes_on(backend);
            let job = backend.launcher_after_env("").args(words).arg("call");
            job.is_refused(&["calls MPIX_Comm_revoke", "does not translate"]);
        }
    }
}

#[test]
fn a_weak_import_beside_a_strong_one_stays_absent() {
    let (openmpi, both) =
        (backend("openmpi4"), linked_with("both", library("weak.so", &["-DWEAK"])));
    openmpi.run("", both).passes_on(openmpi);
}

#[test]
fn another_library_may_provide_one() {
    let user = linked_with("provided", library("provider.so", &["-DPROVIDER"]));
    let openmpi = backend("openmpi4");
    assert_eq!(openmpi.run("", user).arg("call").succeeds().errors, "provided\n".repeat(2));
}
