//! What a program is told of GPUs, and that only the backend touches its buffers.

use crate::bad_input::mock;
use crate::headers::spec;
use crate::{BUILDERS, on_each_backend};
use anympi_generator::function::{Direction, Function, Param};
use anympi_tests::{Backend, Job, backend, compile, program, root, target};
use std::path::{Path, PathBuf};

#[test]
fn a_backend_without_gpus_says_so_in_every_way() {
    let kinds = ["communicator", "window", "file", "session"]
        .map(|it| format!("{it} mpi,system\n"))
        .concat();
    on_each_backend(|backend| {
        let said = backend.run("", program("standard", "gpu_queries.c")).passes_on(backend);
        if backend.name == "openmpi40" {
            // conda-forge builds it for CUDA.
            return assert!(said.ends_with("session mpi,system,cuda,cuda:device\n"), "{said}");
        }
        assert_eq!(said, format!("cuda 0 rocm 0\nhip 0 ze 0\nby number 0 0 0 0\n{kinds}"));
    });
    for (builder, backend) in [("mpich5", backend("openmpi4")), ("openmpi5", backend("mpich4"))] {
        let said = backend.run("", program(builder, "gpu_queries.c")).passes_on(backend);
        assert!(
            said.ends_with(&kinds) && said.len() > kinds.len() && !said.contains('1'),
            "{said}"
        );
    }
}

#[test]
#[cfg_attr(feature = "pypi-only", ignore = "needs Debian's packages")]
fn each_query_asks_its_namesake_first_and_only_for_kinds_that_the_backend_knows() {
    let intel = mock("INTEL_GPU", &crate::cray::with_one_query().each_ref().map(String::as_str));
    let job = backend("mpich4").launcher().arg(program("standard", "gpu_queries.c"));
    let said = job.env("ANYMPI_BACKEND", intel).succeeds().output;
    let wanted =
        "cuda 0 rocm 0\nhip 0 ze 1\nby number 0 0 0 1\ncommunicator mpi,system,level_zero\n";
    assert!(said.starts_with(wanted), "{said}");
}

fn memory() -> String {
    compile("plain", "suite/memory.c", "memory.o", &["-c"]).display().to_string()
}

/// A fault must tell who has come to the memory, so no other process or device may.
fn guarded(backend: &Backend, program: &Path) -> Job {
    let driver =
        compile("plain", "guarded_memory.c", "guarded/libcuda.so.1", &["-shared", "-fPIC"]);
    let job = backend
        .run("", "env")
        .arg(format!("LD_LIBRARY_PATH={}", driver.parent().unwrap().display()));
    let settings = "TEST_MEMORY=cuda UCX_TLS=self,posix,sysv MPIR_CVAR_CH4_CMA_ENABLE=0 OMPI_MCA_smsc=^cma \
                    OMPI_MCA_btl_vader_single_copy_mechanism=none";
    job.args(settings.split_whitespace()).arg(program)
}

#[track_caller]
fn is_left_to(backend: &Backend, job: Job) -> String {
    let outcome = job.succeeds();
    assert!(
        outcome.output.contains("ran on 2 ranks")
            && outcome.output.contains(backend.fact("release")),
        "{outcome}"
    );
    assert_eq!(outcome.errors.matches("the backend has used it").count(), 2, "{outcome}");
    outcome.output
}

fn is_buffer(param: &Param) -> bool {
    param.is("buffer") || param.is("collective_buffer")
}

fn argument(function: &Function, param: &Param, is_in_place: bool) -> String {
    let (name, element) = (param.name.as_str(), &param.kind.c);
    let is_in_bytes = function.name.to_lowercase().contains("alltoallw");
    match (param.kind.name.as_str(), name) {
        (_, "sendbuf") if is_in_place => "MPI_IN_PLACE",
        _ if is_buffer(param) => {
            if param.direction == Direction::In {
                "out"
            } else {
                "in"
            }
        }
        ("datatype", _) if param.is_array() => "PAIR(MPI_Datatype, MPI_INT, MPI_INT)",
        _ if param.is_array() && name.contains("counts") => {
            return format!("PAIR({element}, COUNT, COUNT)");
        }
        _ if param.is_array() => {
            return format!("PAIR({element}, 0, COUNT * {})", if is_in_bytes { 4 } else { 1 });
        }
        ("request", _) => "&request",
        ("message", _) => "&message",
        ("string", _) => "\"external32\"",
        _ if !param.is_by_value() => "(void *)place",
        ("datatype", _) => "MPI_INT",
        ("op", _) => "MPI_SUM",
        ("info", _) => "MPI_INFO_NULL",
        ("comm", _) => "ring",
        ("win", _) => "window",
        ("file", _) => "file",
        (_, "dest" | "source" | "target_rank") => "peer",
        (_, "insize" | "outsize") => "256",
        _ if name.contains("count") => "COUNT",
        _ => "0",
    }
    .into()
}

/// The call, with what the peer must do before it and both after it.
fn case(function: &Function, is_in_place: bool) -> String {
    let (name, has) = (&function.name, |param| function.param(param).is_some());
    let before = match (has("dest"), has("source"), has("message")) {
        (true, false, _) => "expect_message();",
        (false, true, _) => "offer_message();",
        (.., true) => "offer_message(); MPI_Mprobe(peer, 0, ring, &message, MPI_STATUS_IGNORE);",
        _ => "",
    };
    let arguments =
        Vec::from_iter(function.params.iter().map(|it| argument(function, it, is_in_place)));
    let ending = name.split_once("_begin").map(|(start, _)| {
        let buffer = if start.contains("read") { "in" } else { "out" };
        format!("{start}_end(file, {buffer}, MPI_STATUS_IGNORE);")
    });
    let (arguments, ending, is_persistent) =
        (arguments.join(", "), ending.unwrap_or_default(), function.traits.persistent);
    format!(
        "begin(\"{name}\"); {before} CHECK_EQUAL({name}({arguments}), 0); {ending} end({});\n",
        u8::from(is_persistent)
    )
}

/// Calls every function of the spec that takes a buffer with a datatype, and gives how many calls that is.
fn program_of_all_calls() -> (PathBuf, usize) {
    let (spec, mut cases) = (spec(), Vec::new());
    let takes_data = |it: &&Function| {
        it.params.iter().any(is_buffer) && it.params.iter().any(|it| it.is("datatype"))
    };
    // The suite has the partitioned calls, which need a partner of their own kind.
    for function in
        spec.functions.iter().filter(takes_data).filter(|it| it.chapter != "partitioned")
    {
        cases.push(case(function, false));
        let is_symmetric = function.chapter == "collectives" && function.param("root").is_none();
        cases.extend(
            function.param("sendbuf").filter(|_| is_symmetric).map(|_| case(function, true)),
        );
    }
    let (source, frame) =
        (target().join("buffer_calls.c"), root().join("tests/programs/buffer_calls.h"));
    let code = format!(
        "#include \"{}\"\nint main(void) {{ prepare();\n{}return finish(); }}",
        frame.display(),
        cases.concat()
    );
    std::fs::write(&source, code).unwrap();
    (
        compile("standard", source.to_str().unwrap(), "buffer_calls", &["-O0", &memory()]),
        cases.len(),
    )
}

#[test]
fn no_function_touches_a_message_buffer() {
    let (calls, count) = program_of_all_calls();
    assert!(count > 300, "{count}");
    // Between them they need every fill-in that has a buffer.
    for backend in ["openmpi4", "mpich4"].map(backend) {
        assert_eq!(is_left_to(backend, guarded(backend, &calls)).matches("case ").count(), count);
    }
}

#[test]
fn no_front_touches_a_message_buffer_and_the_data_arrives() {
    let memory = memory();
    let main = root().join("tests/programs/suite/main.c");
    let mut programs = Vec::from(BUILDERS.map(|builder| {
        compile(builder, "suite/buffers.c", "buffers-alone", &[main.to_str().unwrap(), &memory])
    }));
    let in_fortran = if cfg!(feature = "pypi-only") {
        &["standard"][..]
    } else {
        &["standard", "mpich4", "openmpi4"]
    };
    programs.extend(
        in_fortran.iter().map(|builder| compile(builder, "buffers.F90", "buffers", &[&memory])),
    );
    for backend in ["openmpi4", "mpich4"].map(backend) {
        programs.iter().for_each(|program| drop(is_left_to(backend, guarded(backend, program))));
    }
}

#[test]
fn the_guard_notices_when_a_front_reads_the_memory() {
    let source = target().join("guarded_key.c");
    let code = "#include <mpi.h>\nchar *new_buffer(int, int);\nint main(void) { MPI_Info info; MPI_Init(0, 0);
        MPI_Info_create(&info); MPI_Info_set(info, new_buffer(1, 'k'), \"v\"); return MPI_Finalize(); }";
    std::fs::write(&source, code).unwrap();
    let reader = compile("standard", source.to_str().unwrap(), "guarded_key", &[&memory()]);
    let outcome = guarded(backend("mpich5"), &reader).run();
    assert!(
        outcome.code != Some(0)
            && outcome.errors.contains("touched by")
            && outcome.errors.contains("libmpi_abi.so"),
        "{outcome}"
    );
}
