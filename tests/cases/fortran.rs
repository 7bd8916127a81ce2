//! The three Fortran bindings on the three fronts, with a part in C.

use anympi_tests::{Job, anympi, backend, compile, installed, program, root, target};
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

/// Builds with `anympi-fort` and another compiler, whose modules go to a cache that starts empty.
fn build_with(compiler: &str, source: &str, name: &str, options: &[&str]) -> PathBuf {
    let folder = target().join("programs").join(compiler);
    let c_side = compile("standard", "c_side.c", "c_side.o", &["-c"]);
    std::fs::create_dir_all(&folder).unwrap();
    let job = Job::new(installed("bin/anympi-fort")).env("ANYMPI_FC", compiler);
    let job = job.env("XDG_CACHE_HOME", folder.join("my cache")).args(["-O1", "-w"]).args(options);
    job.arg(root().join("tests/programs").join(source))
        .arg(c_side)
        .arg("-o")
        .arg(folder.join(name))
        .within(600)
        .succeeds();
    folder.join(name)
}

fn on_both_families(program: &PathBuf) {
    for backend in ["mpich5", "openmpi5"].map(backend) {
        backend.run("", program).passes_on(backend);
    }
}

#[test]
#[cfg_attr(feature = "pypi-only", ignore = "needs Debian's packages")]
fn built_with_flang() {
    let _ = std::fs::remove_dir_all(target().join("programs/flang-22"));
    for binding in BINDINGS {
        on_both_families(&build_with(
            "flang-22",
            "bindings.F90",
            binding,
            &[&format!("-D{binding}"), "-DLARGE_COUNTS"],
        ));
    }
    on_both_families(&build_with("flang-22", "sections.F90", "sections", &[]));
}

#[test]
#[cfg_attr(feature = "pypi-only", ignore = "needs Debian's packages")]
fn sections_of_arrays() {
    for builder in ["standard", "mpich4"] {
        let c_side = compile(builder, "c_side.c", "c_side.o", &["-c"]);
        let sections = compile(
            builder,
            "sections.F90",
            "sections",
            &[c_side.to_str().unwrap(), "-ffree-line-length-none"],
        );
        crate::on_each_backend(|backend| drop(backend.run("", &sections).passes_on(backend)));
    }
}

const WRAPPERS: [&str; 3] = ["standard", "mpich4", "openmpi4"];

#[test]
#[cfg_attr(feature = "pypi-only", ignore = "needs Debian's packages")]
fn every_spelling_of_a_block_is_a_sentinel() {
    for builder in WRAPPERS {
        for option in ["-fsecond-underscore", "-fno-underscoring"] {
            on_both_families(&compile(builder, "in_place.F90", &option[2..], &[option]));
        }
    }
}

#[test]
#[cfg_attr(feature = "pypi-only", ignore = "needs Debian's packages")]
fn sentinels_that_cannot_be_placed_are_refused() {
    let stripped = compile("openmpi4", "in_place.F90", "stripped", &["-fsecond-underscore", "-s"]);
    let wide = compile("standard", "in_place.F90", "wide", &["-fdefault-integer-8"]);
    for (program, cause) in [(stripped, "is stripped"), (wide, "default integers")] {
        let words = [program.to_str().unwrap(), cause];
        backend("mpich5").run("", &program).is_refused(&words);
        let report =
            anympi("inspect --mpi").arg(backend("mpich5").path("library")).arg(&program).succeeds();
        assert!(
            report.output.contains("not all served") && report.output.contains(cause),
            "{report}"
        );
    }
}

#[test]
#[cfg_attr(feature = "pypi-only", ignore = "needs Debian's packages")]
fn each_plugin_has_its_sentinels_although_c_has_started_mpi() {
    for builder in WRAPPERS {
        let plugins = [
            ("first.so", "-O1"),
            ("second.so", "-Wl,-Bsymbolic"),
            ("third.so", "-fsecond-underscore"),
        ]
        .map(|(name, option)| {
            compile(builder, "in_place.F90", name, &["-DPLUGIN=plugin", "-shared", "-fPIC", option])
        });
        for backend in ["mpich5", "openmpi4"].map(backend) {
            backend.run("", program(builder, "plugins.c")).args(&plugins).passes_on(backend);
        }
    }
}

#[test]
#[cfg_attr(feature = "pypi-only", ignore = "needs Debian's packages")]
fn a_c_tool_sees_each_call_once() {
    for builder in WRAPPERS {
        let tool = compile(builder, "profiler.c", "profiler.so", &["-shared", "-fPIC"]);
        let job = backend("mpich5").run("", "env").arg(format!("LD_PRELOAD={}", tool.display()));
        let outcome = job.arg(program(builder, "in_place.F90")).succeeds();
        assert_eq!(outcome.errors.matches("profile 0101").count(), 2, "{outcome}");
    }
}

#[test]
fn a_program_without_the_fortran_library_stops_before_it_runs() {
    let as_front = ["-DLIBRARY", "-shared", "-fPIC", "-Wl,-soname,libmpi_abi.so.1"];
    let library = compile("plain", "unbound_fortran.c", "unbound_fortran.so", &as_front);
    let program = compile(
        "plain",
        "unbound_fortran.c",
        "unbound_fortran",
        &[library.to_str().unwrap(), "-Wl,-z,lazy"],
    );
    backend("mpich5").run("", program).is_refused(&["mpi_init_", "anympi-fort"]);
}

/// As `mpiifx -i8` links a program, with gfortran for a compiler. `scripts/intel-fortran.sh` has ifx itself.
#[test]
fn built_for_intel_mpi_with_wide_integers() {
    let (intel, program) = (backend("intel"), target().join("programs/intel/wide"));
    let c_side = compile("intel", "c_side.c", "c_side.o", &["-c"]);
    let job = Job::new("gfortran").args([
        "-DMPIFH",
        "-DWITHOUT_C",
        "-fdefault-integer-8",
        "-w",
        "-fallow-argument-mismatch",
    ]);
    let job = job.args(["-ffree-line-length-none", "-I"]).arg(intel.path("include"));
    let job = job.arg(root().join("tests/programs/bindings.F90")).arg(c_side).arg("-L");
    let job = job.arg(intel.path("library").parent().unwrap()).args([
        "-lmpi_ilp64",
        "-lmpifort",
        "-lmpi",
        "-o",
    ]);
    job.arg(&program).within(600).succeeds();
    on_both_families(&program);
}
