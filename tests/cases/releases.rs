//! Open MPI 6, as a mock: Open MPI 5 under the name of `libopen_mpi`, behind a `libmpi` without handles.

use crate::cray::{disguised, linking};
use anympi_tests::{anympi, backend, compile, installed, patched, program};
use std::path::PathBuf;

fn open_mpi_6() -> PathBuf {
    static LINKING: std::sync::OnceLock<[String; 2]> = std::sync::OnceLock::new();
    let [flags, inner] =
        LINKING.get_or_init(|| linking(&disguised("openmpi5", "libopen_mpi.so.60", &[])));
    let options = ["-shared", "-fPIC", "-DOPEN_MPI_6", "-Wl,-soname,libmpi.so.40", flags, inner];
    compile("plain", "mock.c", "openmpi6/lib/libmpi.so.40", &options)
}

/// As its `mpicc` links.
fn built_for_6(source: &str) -> PathBuf {
    patched(
        &program("openmpi5", source),
        &format!("six-{source}"),
        &["--add-needed", "libopen_mpi.so.60"],
    )
}

#[test]
fn open_mpi_6_is_told_by_its_exports_and_gets_its_newer_constants() {
    let library = open_mpi_6();
    let file = anympi_backends::elf::Elf::open(&library).unwrap();
    assert!(!file.has_export("ompi_mpi_comm_world") && file.has_export("MPI_Abi_get_version"));
    assert_eq!(file.family(), Some(anympi_backends::Family::Openmpi));
    let said = anympi("inspect").arg(&library).succeeds().output;
    assert!(said.contains("Open MPI 6.0.0; ABI: openmpi"), "{said}");
    for program in [program("standard", "newer_constants.c"), built_for_6("newer_constants.c")] {
        let job =
            backend("openmpi5").launcher().arg(installed("bin/anympi")).args(["run", "--mpi"]);
        let outcome =
            job.arg(library.ancestors().nth(2).unwrap()).arg(program).arg("mock").succeeds();
        assert!(
            outcome.output.starts_with("ran on 2") && outcome.output.contains("6.0.0"),
            "{outcome}"
        );
        let count = |line| outcome.errors.matches(line).count();
        assert_eq!([count("buffer 0x4\n"), count("split 14\n")], [2, 2], "{outcome}");
    }
    let (newer, older) =
        (built_for_6("newer_constants.c"), ["openmpi5", "openmpi4", "mpich4"].map(backend));
    for backend in older {
        backend.run("", &newer).passes_on(backend);
    }
}
