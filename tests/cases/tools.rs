//! A site's profilers, which are built for the backend. The oracle is the same tool in a native run.

use anympi_tests::{Backend, Job, backend, compile, installed, program};
use std::path::PathBuf;

fn tool(backend: &Backend) -> PathBuf {
    compile(&backend.name, "site_tool.c", "site_tool.so", &["-shared", "-fPIC"])
}

fn natively(backend: &Backend) -> String {
    let job = backend.launcher().arg("env").arg(format!("LD_PRELOAD={}", tool(backend).display()));
    let seen = job.arg(program(&backend.name, "hello.c")).succeeds().errors;
    assert!(seen.contains("ranks 4 sizes 1 barriers 1 copies 0 writes 1 libc 1\n"), "{seen}");
    seen
}

#[track_caller]
fn seen_in(job: Job, backend: &Backend) -> String {
    let outcome = job.succeeds();
    let ran = ["ran on 2 ranks", "anympi 0.", backend.fact("release")];
    assert!(ran.iter().all(|part| outcome.output.contains(part)), "{outcome}");
    outcome.errors
}

const BUILDERS: [&str; 3] = ["standard", "mpich4", "openmpi4"];

#[test]
fn a_preloaded_tool_sees_what_it_sees_natively_through_every_front() {
    let opener = program("plain", "open_locally.c");
    for backend in ["mpich4", "openmpi4", "mpich5-abi"].map(backend) {
        let native = natively(backend);
        for builder in BUILDERS {
            let job = |program| backend.run("", program).env("LD_PRELOAD", tool(backend));
            assert_eq!(seen_in(job(program(builder, "hello.c")), backend), native, "{builder}");
            // As under Python, the tool comes long before the front.
            let module = compile(builder, "hello.c", "hello.so", &["-shared", "-fPIC"]);
            assert_eq!(seen_in(job(opener.clone()).arg(module), backend), native, "{builder}");
        }
    }
}

#[test]
fn so_does_a_tool_in_anympi_preload_but_for_the_c_library() {
    for backend in ["mpich4", "openmpi4", "mpich5-abi"].map(backend) {
        let wanted = natively(backend).replace("libc 1", "libc 0");
        let jobs = BUILDERS.map(|builder| backend.run("", program(builder, "hello.c")));
        for job in jobs.into_iter().chain([backend.launcher().arg(program("standard", "hello.c"))])
        {
            let job = job.env("ANYMPI_BACKEND", backend.path("library"));
            assert_eq!(seen_in(job.env("ANYMPI_PRELOAD", tool(backend)), backend), wanted);
        }
    }
}

#[test]
#[cfg_attr(feature = "pypi-only", ignore = "needs Debian's packages")]
fn a_tool_may_be_linked_to_another_library_of_the_family() {
    let (debians, wheels) = (backend("mpich4"), backend("mpich5"));
    for (variable, libc) in [("LD_PRELOAD", "libc 1"), ("ANYMPI_PRELOAD", "libc 0")] {
        let job = wheels.run("", program("openmpi4", "hello.c")).env(variable, tool(debians));
        assert_eq!(seen_in(job, wheels), natively(debians).replace("libc 1", libc));
    }
}

#[test]
fn a_tool_sees_a_buffered_send_in_the_form_that_the_program_has_used() {
    let (mpich, sender) = (backend("mpich5"), program("standard", "newer_constants.c"));
    let seen = seen_in(mpich.run("", sender).env("LD_PRELOAD", tool(mpich)), mpich);
    assert_eq!(seen.matches("buffered 10000\n").count(), 2, "{seen}");
}

#[test]
fn two_preloaded_tools_follow_each_other() {
    let (mpich, hello) = (backend("mpich4"), program("openmpi4", "hello.c"));
    let second = compile(&mpich.name, "site_tool.c", "second_tool.so", &["-shared", "-fPIC"]);
    // Only the barrier goes on by its plain name.
    let both = std::env::join_paths([tool(mpich), second]).unwrap();
    let job = mpich.run("", &hello).env("LD_PRELOAD", both).env("TELL_BARRIERS", "1");
    assert_eq!(seen_in(job, mpich).matches("a barrier\n").count(), 4);
}

#[test]
fn a_tool_for_neither_the_program_nor_the_backend_is_refused() {
    let (openmpi, other) = (backend("openmpi4"), tool(backend("mpich4")));
    let job = || openmpi.run("", program("standard", "hello.c"));
    job().env("ANYMPI_PRELOAD", &other).is_refused(&["site_tool.so", "for the mpich ABI"]);
    job().env("LD_PRELOAD", &other).is_refused(&["two MPI ABIs"]);
}

#[test]
fn a_preloaded_tool_harms_neither_other_programs_nor_the_command() {
    let mpich = backend("mpich4");
    let with_tool = |words| {
        anympi_tests::anympi(words)
            .env("ANYMPI_BACKEND", mpich.path("library"))
            .env("LD_PRELOAD", tool(mpich))
            .for_mpi()
    };
    assert_eq!(with_tool("run sh -c").arg("echo hello | cat").succeeds().output, "hello\n");
    assert!(!with_tool("doctor").succeeds().output.contains("broken"));
}

/// Each rank's calls in the trace, in order, with the messages.
fn trace(backend: &Backend, command: &[PathBuf], settings: &[(&str, &str)]) -> Vec<String> {
    let script = r#""$@" >&2 && otf2-print ./*_trace/*.otf2 2>/dev/null"#;
    let job = Job::new("sh")
        .args(["-c", script, "sh"])
        .arg(backend.path("mpiexec"))
        .args(["-n", "2"])
        .args(command);
    let outcome =
        settings.iter().fold(job, |job, (name, value)| job.env(name, value)).for_mpi().succeeds();
    assert!(outcome.errors.contains("2 ranks, sum 3"), "{outcome}");
    let events = outcome.output.lines().filter(|line| line.contains("MPI_")).map(|line| {
        let words = line
            .split_whitespace()
            .enumerate()
            .filter(|(index, word)| *index != 2 && !word.starts_with('<'));
        Vec::from_iter(words.map(|(_, word)| word))
    });
    let mut events = Vec::from_iter(events);
    events.sort_by_key(|event| event[1]);
    events.iter().map(|event| event.join(" ")).collect()
}

#[test]
#[cfg_attr(feature = "pypi-only", ignore = "needs Debian's packages")]
fn eztrace_records_the_same_trace_as_natively() {
    let ring = |builder| compile(builder, "../../examples/ring.c", "ring", &[]);
    for (backend, module, other) in
        [(backend("mpich4"), "mpich", "openmpi4"), (backend("openmpi4"), "openmpi", "mpich4")]
    {
        let eztrace = ["eztrace", "-t", module].map(PathBuf::from);
        let native = trace(backend, &[&eztrace[..], &[ring(&backend.name)]].concat(), &[]);
        assert!(native.len() >= 12 && native.concat().contains("Operation: REDUCE"), "{native:?}");
        let run = [installed("bin/anympi"), "run".into()];
        let library = format!("libeztrace-{module}.so");
        let settings = [("ANYMPI_PRELOAD", &*library), ("EZTRACE_TRACE", module)];
        for builder in ["standard", other] {
            assert_eq!(
                trace(backend, &[&run[..], &eztrace, &[ring(builder)]].concat(), &[]),
                native,
                "{builder}"
            );
            assert_eq!(
                trace(backend, &[&run[..], &[ring(builder)]].concat(), &settings),
                native,
                "{builder}"
            );
        }
    }
}
