//! When a program runs on the backend itself.

use crate::extensions::importer;
use anympi_tests::{backend, compile, program};

const KIN: [(&str, &str); 6] = [
    ("mpich4", "mpich4"),
    ("mpich4", "mpich5"),
    ("mpich5", "mpich4"),
    ("mpich4", "intel"),
    ("openmpi4", "openmpi5"),
    ("openmpi5", "openmpi4"),
];

#[test]
fn within_a_family_there_is_a_front_unless_the_user_declines() {
    for (builder, name) in KIN {
        let (backend, hello) = (backend(name), program(builder, "hello.c"));
        backend.run("", &hello).passes_on(backend);
        backend.run("--direct", "env").arg(&hello).passes_natively_on(backend);
    }
}

#[test]
fn what_cannot_run_directly_is_refused() {
    let (mpich, hello) = (backend("mpich4"), program("mpich4", "hello.c"));
    backend("openmpi4").run("--direct", &hello).is_refused(&["cannot run directly", "mpich ABI"]);
    mpich.run("--direct", &hello).env("ANYMPI_EXTENTS", "markers").is_refused(&["ANYMPI_EXTENTS"]);
}

#[test]
#[cfg_attr(feature = "pypi-only", ignore = "needs Debian's packages")]
fn a_program_that_needs_the_backend_s_extension_gets_the_backend() {
    let (mpich, extension) = (backend("mpich5"), importer());
    mpich.run("", "env").arg(&extension).passes_natively_on(mpich);
    mpich.run("", &extension).env("ANYMPI_EXTENTS", "padded").passes_on(mpich);

    let options = ["-DBINDINGS", "-Wno-cast-function-type"];
    let (openmpi, bound) =
        (backend("openmpi4"), compile("openmpi4", "plus_plus.cc", "bound", &options));
    openmpi.run("", bound).passes_natively_on(openmpi);
    let plain = compile("openmpi4", "plus_plus.cc", "plus_plus", &options[1..]);
    openmpi.run("", plain).passes_on(openmpi);
}

#[test]
#[cfg_attr(feature = "pypi-only", ignore = "needs Debian's packages")]
fn a_program_that_also_needs_a_fill_in_keeps_its_front() {
    let newer = compile("mpich5", "extension.c", "newer", &["-DNEWER", "-Wl,-z,now"]);
    backend("mpich4").run("", newer).passes_on(backend("mpich4"));
}
