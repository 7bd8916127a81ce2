//! The backend is found, and never sees the front's symbols, however the process is put together.

use crate::{BUILDERS, on_each_backend};
use anympi_tests::{Job, backend, compile, installed, program};
use std::path::Path;

#[test]
fn each_launcher_brings_its_own_library_with_no_variable_set() {
    on_each_backend(|backend| {
        backend.launcher().arg(program("standard", "hello.c")).passes_on(backend);
    });
}

#[test]
fn a_prefix_with_both_gives_the_classic_library() {
    let mpich = backend("mpich5");
    let prefix = format!("{}/../", mpich.fact("include"));
    let job = mpich.launcher().arg(program("standard", "hello.c")).env("ANYMPI_BACKEND", prefix);
    let log = job.env("ANYMPI_LOG", "LOAD").succeeds().errors;
    assert!(log.contains("libmpi.so.12), of the mpich family: ANYMPI_BACKEND is"), "{log}");
}

#[test]
fn a_vendor_is_chosen_by_name_in_any_case() {
    for (name, backend) in [("MPICH", backend("mpich4")), ("Open-MPI", backend("openmpi4"))] {
        let job = backend.launcher().arg(program("standard", "hello.c"));
        job.env("ANYMPI_BACKEND", name).env("PATH", "/usr/bin:/bin").passes_on(backend);
    }
}

#[test]
#[cfg_attr(feature = "pypi-only", ignore = "needs Debian's packages")]
fn a_preloaded_allocator_is_left_alone() {
    on_each_backend(|backend| {
        let job = backend.launcher().args(["env", "LD_PRELOAD=libjemalloc.so.2"]);
        let outcome = job.arg(program("standard", "hello.c")).succeeds();
        assert!(outcome.output.contains("ran on 2") && outcome.errors.is_empty(), "{outcome}");
    });
}

#[test]
fn the_address_sanitizer_finds_nothing() {
    let hello = compile("standard", "hello.c", "hello-asan", &["-fsanitize=address"]);
    on_each_backend(|backend| {
        // The backends leak by themselves.
        backend.run("", &hello).env("ASAN_OPTIONS", "detect_leaks=0").passes_on(backend);
    });
}

#[test]
fn each_front_works_when_it_is_opened_locally() {
    let opener = program("plain", "open_locally.c");
    for builder in ["standard", "mpich4", "openmpi4"] {
        let module = compile(builder, "hello.c", "hello.so", &["-shared", "-fPIC"]);
        on_each_backend(|backend| {
            backend.run("", &opener).arg(&module).passes_on(backend);
        });
    }
}

#[test]
fn the_program_s_other_libraries_start_and_go_as_usual() {
    let mut options = vec!["-Wl,--no-as-needed".to_owned()];
    for name in ["FIRST", "SECOND"] {
        let define = format!("-D{name}");
        let mut all = vec!["-shared", "-fPIC", &define];
        all.extend(options.iter().map(String::as_str));
        options.push(compile("standard", "neighbours.c", name, &all).display().to_string());
    }
    let options = Vec::from_iter(options.iter().map(String::as_str));
    let neighbours = compile("standard", "neighbours.c", "neighbours", &options);
    let plugins = ["NOT_MPI", "TRANSPORT"].map(|kind| crate::bad_input::mock(kind, &[]));
    on_each_backend(|backend| {
        backend.launcher().arg(&neighbours).args(&plugins).passes_on(backend);
    });
}

#[test]
#[cfg_attr(feature = "pypi-only", ignore = "needs Debian's packages")]
fn a_program_may_link_the_library_that_opens_open_mpi_s_plugins() {
    let options = ["-Wl,--no-as-needed", "-lopen-rte", "-lopen-pal"];
    let (openmpi, hello) =
        (backend("openmpi4"), compile("standard", "hello.c", "hello-opal", &options));
    openmpi.launcher().arg(hello).env("OMPI_MCA_io", "romio321").passes_on(openmpi);
}

#[test]
#[cfg_attr(feature = "pypi-only", ignore = "needs Debian's packages")]
fn a_bare_file_name_is_looked_up_past_our_fronts() {
    let (mpich, hello) = (backend("mpich4"), program("openmpi4", "hello.c"));
    let fronts = ["mpich", "openmpi"].map(|front| installed("lib/anympi").join(front));
    let job = mpich.launcher().env("LD_LIBRARY_PATH", std::env::join_paths(fronts).unwrap());
    job.arg(hello).env("ANYMPI_BACKEND", "libmpich.so.12").passes_on(mpich);
}

#[test]
fn a_profiling_tool_sees_each_call_once() {
    for builder in BUILDERS {
        let tool = compile(builder, "profiler.c", "profiler.so", &["-shared", "-fPIC"]);
        let hello = program(builder, "hello.c");
        for backend in ["mpich4", "openmpi4"].map(backend) {
            let job = backend.launcher().arg(installed("bin/anympi")).args(["run", "env"]);
            let outcome = job.arg(format!("LD_PRELOAD={}", tool.display())).arg(&hello).succeeds();
            assert_eq!(outcome.errors, "profile 0112\n".repeat(2), "{outcome}");
        }
    }
}

#[test]
fn no_page_is_writable_and_executable() {
    let openmpi = backend("openmpi4");
    openmpi.run("", program("standard", "process.c")).arg("pages").passes_on(openmpi);
}

#[test]
fn a_plain_start_is_a_world_of_one() {
    let outcome = Job::new(program("standard", "hello.c")).for_mpi().succeeds();
    assert!(outcome.output.starts_with("ran on 1 ranks"), "{outcome}");
}

#[test]
fn a_rank_s_own_child_is_a_world_of_one() {
    let child = format!("'{}' >&2", program("standard", "hello.c").display());
    on_each_backend(|backend| {
        let job = backend.launcher().arg(program("standard", "process.c")).args(["system", &child]);
        let outcome = job.succeeds();
        assert!(
            outcome.errors.contains("ran on 1 ranks") && outcome.output.contains("ran on 2"),
            "{outcome}"
        );
    });
}

#[test]
#[cfg_attr(feature = "pypi-only", ignore = "needs Debian's packages")]
fn intel_mpi_and_its_child_work_under_a_pmix_launcher() {
    let (intel, process) = (backend("intel"), program("standard", "process.c"));
    let child = format!("'{}' nothing >&2", process.display());
    let job = backend("openmpi4").launcher().env("ANYMPI_BACKEND", intel.path("library"));
    let job = job.env("I_MPI_PMI_LIBRARY", "/usr/lib/x86_64-linux-gnu/libpmix.so.2");
    job.arg(process).args(["system", &child]).passes_on(intel);
}

#[test]
fn our_program_runs_on_mpich_s_own_standard_library() {
    let mpich = backend("mpich5-abi");
    let job = mpich.launcher().env("LD_LIBRARY_PATH", mpich.path("library").parent().unwrap());
    job.arg(program("standard", "hello.c")).passes_natively_on(mpich);
}

#[test]
#[cfg_attr(feature = "pypi-only", ignore = "needs Debian's packages")]
fn an_installation_can_be_moved_to_a_path_with_a_space() {
    let folder = tempfile::tempdir().unwrap();
    let (moved, ring) = (folder.path().join("my tools"), folder.path().join("ring"));
    Job::new("cp").arg("-a").arg(installed("")).arg(&moved).succeeds();
    let source = anympi_tests::root().join("examples/ring.c");
    let show = Job::new(moved.join("bin/anympi-cc")).arg("-show").arg(source).arg("-o").arg(&ring);
    Job::new("sh").args(["-c", &show.succeeds().output]).succeeds();
    let elf = anympi_backends::elf::Elf::open(&ring).unwrap();
    assert_eq!(elf.needed(), ["libmpi_abi.so.1", "libc.so.6"]);
    assert_eq!(Path::new(&elf.run_path()), moved.join("lib/anympi/standard"));
    assert!(
        backend("mpich4").launcher().arg(&ring).succeeds().output.starts_with("2 ranks, sum 3")
    );

    let (fixed, openmpi) = (program("mpich4", "hello.c"), backend("openmpi4"));
    let job = Job::new(moved.join("bin/anympi")).args(["run", "-n", "2", "--mpi", "openmpi"]);
    job.arg(fixed).env("PATH", "/usr/bin:/bin").for_mpi().passes_on(openmpi);

    // The loader would pass over the auditor in such a place, and the swap would not take.
    let mut place = moved;
    for name in ["a:b", "$LIB", &"long".repeat(55)] {
        let next = folder.path().join(name);
        std::fs::rename(std::mem::replace(&mut place, next.clone()), next).unwrap();
        Job::new(place.join("bin/anympi")).arg("env").is_refused(&["LD_AUDIT cannot hold", name]);
    }
}

#[test]
#[cfg_attr(feature = "pypi-only", ignore = "needs Debian's packages")]
fn plugins_are_redirected_when_ucx_has_taken_over_dlopen() {
    let openmpi = backend("openmpi4");
    for builder in ["standard", "mpich4", "openmpi4"] {
        let hooked = program(builder, "loader_hook.c");
        for (moment, io) in [("before", "romio321"), ("after", "romio321"), ("after", "ompio")] {
            openmpi.run("", &hooked).arg(moment).env("OMPI_MCA_io", io).passes_on(openmpi);
        }
    }
    let hooked = program("standard", "loader_hook.c");
    for moment in ["before", "loaded", "after", "dlsym"] {
        openmpi
            .launcher()
            .arg(&hooked)
            .arg(moment)
            .env("OMPI_MCA_io", "romio321")
            .passes_on(openmpi);
    }
}
