//! All that runs without the auditor runs with it.

use anympi_tests::{Job, after_env, backend, compile, program, root};
use std::ffi::OsStr;
use std::path::{Path, PathBuf};

#[track_caller]
fn is_unchanged(words: &[impl AsRef<OsStr>]) {
    let [native, ours] =
        [Job::new("env"), after_env("")].map(|job| job.args(words).for_mpi().succeeds());
    assert_eq!((&ours.output, &ours.errors), (&native.output, &native.errors), "{ours}");
}

fn bystander(name: &str, options: &[&str]) -> PathBuf {
    compile("plain", "bystander.c", name, options)
}

fn with_tls(model: &str) -> PathBuf {
    bystander(&format!("{model}.so"), &["-shared", "-fPIC", &format!("-DSTATIC_TLS=\"{model}\"")])
}

#[test]
#[cfg_attr(feature = "pypi-only", ignore = "needs Debian's packages")]
fn programs_without_mpi() {
    is_unchanged(&[bystander("small-stack", &[])]);
    is_unchanged(&[
        "python3",
        "-c",
        "import ctypes, ssl, sqlite3; print(ctypes.CDLL('libm.so.6').abs(-3))",
    ]);
    is_unchanged(&["java", "-version"]);
    is_unchanged(&[bystander("32-bit", &["-DWITHOUT_LIBC", "-m32", "-nostdlib", "-pie", "-fPIE"])]);
    let with_jemalloc = ["LD_PRELOAD=libjemalloc.so.2", "sh", "-c", "ls /; exit"];
    is_unchanged(&[&["env"], &with_jemalloc[..]].concat());
    is_unchanged(&[&["env", "-u", "GLIBC_TUNABLES"], &with_jemalloc[..]].concat());
}

#[test]
fn libraries_with_much_static_tls() {
    let (own, exported) = (with_tls("initial-exec"), with_tls("global-dynamic"));
    is_unchanged(&[bystander("own-tls", &["-DCALLS", own.to_str().unwrap()])]);
    is_unchanged(&[bystander("exported-tls", &["-DUSES_TLS", exported.to_str().unwrap()])]);
    // The process starts again, with the same arguments.
    let preload = format!("LD_PRELOAD={}", own.display());
    is_unchanged(&["env", &preload, "sh", "-c", "printf '[%s]' \"$0\" \"$@\"", "", "a b", ""]);
}

#[test]
#[cfg_attr(feature = "pypi-only", ignore = "needs Debian's packages")]
fn ranks_with_a_sanitizer_or_another_allocator() {
    let openmpi = backend("openmpi4");
    for sanitizer in ["address", "leak", "thread", "undefined"] {
        let hello = compile("mpich4", "hello.c", sanitizer, &[&format!("-fsanitize={sanitizer}")]);
        // The backend leaks and races by itself, and ThreadSanitizer cannot cope with all addresses.
        let job = openmpi.run("", "setarch").arg("-R").arg(hello);
        job.env("LSAN_OPTIONS", "detect_leaks=0")
            .env("TSAN_OPTIONS", "report_bugs=0")
            .passes_on(openmpi);
    }
    let job = openmpi.run("", "env").arg("LD_PRELOAD=libjemalloc.so.2");
    job.arg(program("mpich4", "hello.c")).passes_on(openmpi);
}

#[test]
#[cfg_attr(feature = "pypi-only", ignore = "needs Debian's packages")]
fn ranks_under_valgrind_and_gdb() {
    let (openmpi, hello) = (backend("openmpi4"), program("mpich4", "hello.c"));
    openmpi.run("", "valgrind").args(["-q", "--tool=none"]).arg(&hello).passes_on(openmpi);
    is_unchanged(&[
        "valgrind",
        "-q",
        "--error-exitcode=9",
        "env",
        "LD_PRELOAD=libjemalloc.so.2",
        "true",
    ]);
    let commands = ["break report", "tbreak MPI_Finalize", "run", "continue", "continue"];
    let job = after_env("").arg(openmpi.path("mpiexec")).args(["-n", "1", "gdb", "-batch", "-nx"]);
    let job = job.args(commands.iter().flat_map(|it| ["-ex", it])).arg(&hello);
    let shown = job.args([":", "-n", "1"]).arg(&hello).for_mpi().succeeds().output;
    let is_in_front =
        |line: &str| line.contains("MPI_Finalize () from") && line.contains("anympi/mpich");
    assert!(shown.lines().any(is_in_front), "{shown}");
    assert!(shown.contains("ran on 2") && shown.contains("over Open MPI 4.1"), "{shown}");
}

#[test]
#[cfg_attr(feature = "pypi-only", ignore = "needs Debian's packages")]
fn the_vendors_own_tools() {
    let tools = [
        ("openmpi4", "ompi_info"),
        ("openmpi4", "orte-info"),
        ("openmpi5", "ompi_info"),
        ("mpich4", "mpichversion"),
        ("mpich5", "mpichversion"),
    ];
    for (name, tool) in tools {
        is_unchanged(&[backend(name).path("mpiexec").with_file_name(tool)]);
    }
    is_unchanged(&[backend("openmpi4").fact("mpicc"), "--showme"]);
}

/// Debian 11's, which takes the profiling path for every call once there is an auditor.
fn old_loader() -> PathBuf {
    let said = Job::new(root().join("scripts/old-glibc.sh")).within(600).succeeds();
    Path::new(said.output.trim()).join("ld-linux-x86-64.so.2")
}

#[test]
#[cfg_attr(feature = "pypi-only", ignore = "needs Debian's packages")]
fn calls_are_no_slower_on_an_old_glibc() {
    let loader = old_loader();
    let callee = bystander("callee.so", &["-shared", "-fPIC", "-DOTHER_MPI"]);
    let idle = bystander("idle-auditor.so", &["-shared", "-fPIC", "-nostdlib", "-DAUDITOR"]);
    let ours = anympi_tests::installed("lib/anympi/auditor/x86_64/libanympi_auditor.so");
    for binding in ["lazy", "now"] {
        let options = [
            "-DCALLS",
            "-DOWN_START",
            "-nostartfiles",
            &format!("-Wl,-z,{binding}"),
            callee.to_str().unwrap(),
        ];
        let caller = bystander(&format!("caller-{binding}"), &options);
        let per_call = |auditor: &Path| {
            let count = |calls: &str| {
                let job = Job::new("valgrind")
                    .args(["--tool=callgrind", "--callgrind-out-file=/dev/null"]);
                let job = job.arg(&loader).arg("--library-path").arg(loader.parent().unwrap());
                let said =
                    job.arg("--audit").arg(auditor).arg(&caller).arg(calls).succeeds().errors;
                let total = said.split("Collected : ").nth(1).and_then(|it| it.lines().next());
                total.unwrap().parse::<u64>().unwrap()
            };
            (count("200000") - count("100000") + 50_000) / 100_000
        };
        let (native, slowed) = (per_call("".as_ref()), per_call(&idle));
        assert!(slowed > 5 * native, "this glibc is not slowed: {slowed} against {native}");
        assert_eq!(per_call(&ours), native, "with -z {binding}");
    }
}
