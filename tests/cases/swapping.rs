//! Programs built for a vendor, with and without the command.

use crate::on_each_backend;
use anympi_tests::{Job, anympi, backend, compile, installed, program};

#[test]
fn the_library_path_alone_works_over_every_family() {
    let fronts = ["mpich", "openmpi"].map(|front| installed("lib/anympi").join(front));
    let setting = format!("LD_LIBRARY_PATH={}", std::env::join_paths(fronts).unwrap().display());
    on_each_backend(|backend| {
        for builder in ["mpich4", "openmpi4"] {
            backend
                .launcher()
                .args(["env", &setting])
                .arg(program(builder, "hello.c"))
                .passes_on(backend);
        }
    });
}

#[test]
#[cfg_attr(feature = "pypi-only", ignore = "needs Debian's packages")]
fn a_preload_alone_works_over_every_family() {
    on_each_backend(|backend| {
        for (builder, file) in
            [("mpich4", "mpich/libmpich.so.12"), ("openmpi4", "openmpi/libmpi.so.40")]
        {
            let setting = format!("LD_PRELOAD={}", installed("lib/anympi").join(file).display());
            backend
                .launcher()
                .args(["env", &setting])
                .arg(program(builder, "hello.c"))
                .passes_on(backend);
        }
    });
}

#[test]
fn an_indirect_dependency_tells_the_abi() {
    let library = compile("openmpi4", "hello.c", "libhello.so", &["-shared", "-fPIC"]);
    let indirect =
        compile("plain", "mock.c", "indirect", &["-DNOT_MPI", library.to_str().unwrap()]);
    backend("mpich4").run("", &indirect).passes_on(backend("mpich4"));
}

#[test]
fn c_plus_plus_programs_run() {
    for (builder, name) in [("mpich4", "openmpi4"), ("openmpi4", "mpich4"), ("standard", "mpich4")]
    {
        // Open MPI's C++ header has casts that GCC warns of.
        let built = compile(builder, "plus_plus.cc", "plus_plus", &["-Wno-cast-function-type"]);
        backend(name).run("", &built).passes_on(backend(name));
    }
}

#[test]
fn the_functions_that_mpi_3_removed_work() {
    on_each_backend(|backend| {
        backend.run("", program("mpich4", "removed.c")).passes_on(backend);
    });
}

#[test]
#[cfg_attr(feature = "pypi-only", ignore = "needs Debian's packages")]
fn each_front_presents_its_own_vendor() {
    for (builder, name, start) in [
        ("mpich4", "openmpi4", "MPICH Version:"),
        ("openmpi4", "mpich4", "Open MPI v"),
        ("standard", "openmpi4", "Open MPI v4.1.4"),
    ] {
        let output = backend(name).run("", program(builder, "hello.c")).succeeds().output;
        assert!(output.starts_with(&format!("ran on 2 ranks: {start}")), "{output}");
    }
}

#[test]
#[cfg_attr(feature = "pypi-only", ignore = "needs Debian's packages")]
fn arguments_input_and_status_pass_through() {
    let words = ["a b", "", ":", "--mca", "-n", "$HOME"];
    for (builder, name) in [("mpich4", "openmpi4"), ("openmpi4", "mpich4")] {
        let (process, backend) = (program(builder, "process.c"), backend(name));
        let job = backend.run("", "--").arg(&process).arg("echo").args(words);
        let echoed = job.input("typed\n").passes_on(backend);
        assert_eq!(echoed, "[a b][][:][--mca][-n][$HOME]typed\n");
        for what in ["exit", "abort"] {
            let native = backend.launcher().arg(program(name, "process.c")).arg(what).run();
            let ours = backend.run("", &process).arg(what).run();
            assert!(ours.code == native.code || ours.code == Some(42), "{ours}\n{native}");
            assert_ne!(ours.code, Some(0));
        }
        let alone = anympi("run --mpi").arg(backend.path("library")).arg(&process).arg("signal");
        assert_eq!(alone.for_mpi().run().code, None);
    }
}

#[test]
fn ignored_and_blocked_signals_stay_so() {
    let shown = |options: &str, between: &[&str]| {
        let job = Job::new("env").args(options.split_whitespace()).args(between);
        job.args(["grep", "^Sig[IB]", "/proc/self/status"]).succeeds().output
    };
    let command = installed("bin/anympi");
    let all = ["", "--ignore-signal=PIPE", "--ignore-signal=CHLD,HUP --block-signal=USR1,PIPE"];
    for options in all {
        assert_eq!(shown(options, &[command.to_str().unwrap(), "run"]), shown(options, &[]));
    }
    assert!(shown(all[0], &[]) != shown(all[1], &[]) && shown(all[0], &[]) != shown(all[2], &[]));
    let job = || Job::new("env").arg("--ignore-signal=CHLD").arg(&command).for_mpi();
    assert!(!job().arg("list").succeeds().output.contains("broken"));
    job().arg("inspect").arg(program("mpich4", "hello.c")).succeeds();
}

#[test]
fn open_mpi_s_own_list_of_variables_is_kept() {
    let openmpi = backend("openmpi4");
    let job = openmpi.run("", program("mpich4", "process.c")).args(["system", "echo $LISTED"]);
    assert_eq!(job.env("OMPI_MCA_mca_base_env_list", "LISTED=1").passes_on(openmpi), "1\n");
}

#[test]
fn one_job_mixes_all_three_fronts() {
    on_each_backend(|backend| {
        let mut job = Job::new(backend.path("mpiexec")).for_mpi();
        for (position, builder) in ["standard", "mpich4", "openmpi4"].into_iter().enumerate() {
            job = job.args((position > 0).then_some(":")).args(["-n", "1"]);
            job = job.arg(installed("bin/anympi")).arg("run").arg(program(builder, "hello.c"));
        }
        let output = job.succeeds().output;
        assert!(
            output.starts_with("ran on 3 ranks") && output.contains(backend.fact("release")),
            "{output}"
        );
    });
}
