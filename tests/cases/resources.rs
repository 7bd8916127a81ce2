//! No leaks and no ceilings.

use anympi_tests::{anympi, backend, compile, program};

const ROUTES: [(&str, &str); 4] = [
    ("standard", "mpich4"),
    ("standard", "openmpi4"),
    ("mpich5", "openmpi4"),
    ("openmpi4", "mpich4"),
];

#[test]
fn memory_stays_flat() {
    let cycles = std::env::var("TEST_CYCLES").unwrap_or("20000".into());
    for (builder, name) in ROUTES {
        backend(name)
            .run("", program(builder, "cycles.c"))
            .arg(&cycles)
            .within(600)
            .passes_on(backend(name));
    }
}

#[test]
fn requests_datatypes_and_reduction_functions_have_no_ceiling() {
    for (builder, name) in ROUTES {
        // MPICH itself has room for 2^18 requests.
        let requests = if name == "mpich4" { "250000" } else { "1000000" };
        let scale = compile(builder, "scale.c", "scale", &["-O0", "-g0"]);
        backend(name).run("", &scale).arg(requests).passes_on(backend(name));
    }
}

#[test]
#[cfg_attr(feature = "pypi-only", ignore = "needs Debian's packages")]
fn valgrind_finds_nothing_of_ours() {
    for (builder, name) in ROUTES {
        let front = if builder == "standard" { builder } else { backend(builder).fact("family") };
        let job = anympi(&format!("run --abi {front} --mpi")).arg(backend(name).path("library"));
        let job = job.args(
            "valgrind -q --leak-check=full --show-leak-kinds=definite --num-callers=4".split(' '),
        );
        let outcome =
            job.arg(program(builder, "cycles.c")).arg("1").for_mpi().within(300).succeeds();
        assert!(outcome.output.contains("anympi"), "{outcome}");
        // What counts is the first frame outside the allocator.
        let frames = Vec::from_iter(outcome.errors.lines());
        let is_ours = |pair: &[&str]| {
            let first = if pair[0].contains("vg_replace") || pair[0].contains("vgpreload") {
                pair[1]
            } else {
                pair[0]
            };
            pair[0].contains(" at 0x") && first.contains("lib/anympi/")
        };
        assert!(!frames.windows(2).any(is_ours), "{}", outcome.errors);
    }
}
