//! The three Fortran bindings on the three fronts, with a part in C.

use anympi_tests::{backend, compile};
use std::path::PathBuf;

const BINDINGS: [&str; 3] = ["MPIFH", "USE_MPI", "USE_F08"];

fn build(builder: &str, binding: &str) -> PathBuf {
    let c_side = compile(builder, "c_side.c", "c_side.o", &["-c"]);
    let define = format!("-D{binding}");
    let large = if builder == "openmpi4" { "-DNO_LARGE_COUNTS" } else { "-DLARGE_COUNTS" };
    compile(
        builder,
        "bindings.F90",
        binding,
        &[c_side.to_str().unwrap(), &define, large, "-ffree-line-length-none"],
    )
}

fn passes_everywhere(builder: &str) {
    for binding in BINDINGS {
        let program = build(builder, binding);
        crate::on_each_backend(|backend| drop(backend.run("", &program).passes_on(backend)));
    }
}

#[test]
fn built_by_us() {
    passes_everywhere("standard");
}

#[test]
#[cfg_attr(feature = "pypi-only", ignore = "needs Debian's packages")]
fn built_for_mpich() {
    passes_everywhere("mpich4");
}

#[test]
#[cfg_attr(feature = "pypi-only", ignore = "needs Debian's packages")]
fn built_for_open_mpi() {
    passes_everywhere("openmpi4");
}

/// MPICH 4.0's own `mpi_f08` counts `MPI_Waitany`'s index from 0, and so is no oracle.
#[test]
#[cfg_attr(feature = "pypi-only", ignore = "needs Debian's packages")]
fn the_program_is_right_by_the_vendors() {
    for (name, bindings) in [("openmpi4", &BINDINGS[..]), ("mpich4", &BINDINGS[..2])] {
        for binding in bindings {
            backend(name).launcher().arg(build(name, binding)).passes_natively_on(backend(name));
        }
    }
}

#[test]
#[cfg_attr(feature = "pypi-only", ignore = "needs Debian's packages")]
fn a_direct_run_takes_the_backend_s_own_binding() {
    let program = build("mpich4", "MPIFH");
    backend("intel").run("--direct", &program).passes_natively_on(backend("intel"));
    backend("mpich5").run("--direct", &program).is_refused(&["libmpichfort.so.12", "--direct"]);
}

/// `scripts/gpu.sh` runs the same program with the arrays on a GPU.
#[test]
fn arrays_from_c_reach_the_backend() {
    let memory = compile("plain", "suite/memory.c", "memory.o", &["-c"]);
    let program = compile("standard", "buffers.F90", "buffers", &[memory.to_str().unwrap()]);
    for backend in ["mpich4", "openmpi4"].map(backend) {
        backend.run("", &program).passes_on(backend);
    }
}
