//! The commands that the manual shows.

use anympi_tests::{Job, installed, program, root};

fn shell_blocks(page: &str) -> String {
    let text = std::fs::read_to_string(root().join("docs").join(page)).unwrap();
    text.split("```sh\n").skip(1).map(|rest| rest.split("```").next().unwrap()).collect()
}

fn run(script: &str) -> String {
    let inherited = std::env::var("PATH").unwrap();
    let job = Job::new("sh")
        .args(["-ec", script])
        .env("PATH", format!("{}:/usr/bin:/bin:{inherited}", installed("bin").display()));
    let job = job
        .env("EXAMPLES", root().join("examples"))
        .env("PKG_CONFIG_PATH", installed("lib/pkgconfig"));
    job.env("APP", program("mpich4", "hello.c")).for_mpi().succeeds().output
}

#[test]
#[cfg_attr(feature = "pypi-only", ignore = "needs Debian's packages")]
fn swapping() {
    let output = run(&format!("cp \"$APP\" app\n{}", shell_blocks("swapping.md")));
    let swaps = output
        .lines()
        .filter(|line| line.starts_with("ran on 2") && line.contains("over Open MPI 4.1.4"));
    assert_eq!(swaps.count(), 3, "{output}");
}

#[test]
#[cfg_attr(feature = "pypi-only", ignore = "needs Debian's packages")]
fn launching() {
    let output = run(&format!("cp \"$APP\" app\n{}", shell_blocks("launching.md")));
    let backends = output.lines().filter(|line| line.contains("ran on 2 ranks"));
    let backends = backends.map(|line| &line.split_once(" over ").unwrap().1[..5]);
    assert_eq!(Vec::from_iter(backends), ["MPICH", "Open ", "MPICH"], "{output}");
}

#[test]
#[cfg_attr(feature = "pypi-only", ignore = "needs Debian's packages")]
fn bindings() {
    let output =
        run(&(shell_blocks("bindings.md")
            + "mpiexec.mpich -n 2 build/ring; grep -q MPI_Send abi.json"));
    let rings = Vec::from_iter(output.lines().filter(|line| line.starts_with("2 ranks, sum 3")));
    assert!(
        matches!(rings[..], [a, b, c] if a.contains("MPICH") && b.contains("Open MPI") && c == a),
        "{output}"
    );
}
