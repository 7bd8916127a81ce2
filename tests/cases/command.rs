//! The commands that report.

use anympi_tests::{Job, anympi, backend, installed, program};
use serde_json::Value;

fn json(job: Job) -> Value {
    serde_json::from_str(&job.arg("--json").for_mpi().succeeds().output).unwrap()
}

#[test]
#[cfg_attr(feature = "pypi-only", ignore = "needs Debian's packages")]
fn list_shows_what_is_there_and_survives_a_broken_library() {
    let broken = tempfile::tempdir().unwrap();
    std::fs::create_dir(broken.path().join("lib")).unwrap();
    std::fs::copy(crate::bad_input::mock("CRASHING", &[]), broken.path().join("lib/libmpi.so.12"))
        .unwrap();
    let module = backend("openmpi5");
    let path = format!("{}:/usr/bin", module.path("mpiexec").parent().unwrap().display());
    let listing = json(anympi("list").env("PATH", path).env("CONDA_PREFIX", broken.path()));
    let all = listing["libraries"].as_array().unwrap();
    let with = |key: &str, value: &str| Vec::from_iter(all.iter().filter(|one| one[key] == value));
    assert_eq!(all.iter().filter(|one| one["chosen"] == true).count(), 1);
    assert_eq!(with("version", "5.0.11")[0]["chosen"], true, "{listing:#}");
    for (name, vendor) in [("mpich4", "MPICH"), ("openmpi4", "Open MPI")] {
        let [one] = with("version", backend(name).fact("release"))[..] else {
            panic!("{listing:#}")
        };
        assert!(one["vendor"] == vendor && one["family"] == backend(name).fact("family"));
        assert_eq!(one["launcher"], backend(name).fact("mpiexec"));
    }
    let crashed = with("path", broken.path().join("lib/libmpi.so.12").to_str().unwrap());
    assert!(crashed[0]["broken"].as_str().unwrap().contains("SIGILL"), "{listing:#}");
}

#[test]
#[cfg_attr(feature = "pypi-only", ignore = "needs Debian's packages")]
fn inspect_tells_what_a_program_needs() {
    let inspect = |source| {
        json(
            anympi("inspect --mpi")
                .arg(backend("openmpi4").path("library"))
                .arg(program("mpich4", source)),
        )
    };
    let sessions = inspect("sessions.c");
    assert!(
        sessions["abi"] == "mpich" && sessions["served"] == true && sessions["bindings"][0] == "C"
    );
    assert!(
        sessions["filled_in"].as_array().unwrap().contains(&"MPI_Session_init".into()),
        "{sessions:#}"
    );
    let extension = inspect("extension.c");
    assert!(
        extension["served"] == false && extension["unserved"][0] == "MPIX_Comm_revoke",
        "{extension:#}"
    );
    anympi("inspect /etc/passwd").is_refused(&["not an ELF file"]);
}

#[test]
fn doctor_passes_each_front_and_explains_a_failure() {
    crate::on_each_backend(|backend| {
        let checks = json(anympi("doctor --mpi").arg(backend.path("library")))["checks"].take();
        assert_eq!(
            Vec::from_iter(checks.as_array().unwrap().iter().map(|check| &check["ok"])),
            [true; 3]
        );
    });
    let job = anympi("doctor --mpi").arg(backend("mpich4").path("library"));
    let outcome =
        job.env("ANYMPI_PRELOAD", "/absent.so").for_mpi().is_refused(&["3 of the checks"]);
    assert!(outcome.output.contains("openmpi front: FAILED: cannot load /absent.so"), "{outcome}");
}

#[test]
#[cfg_attr(feature = "pypi-only", ignore = "needs Debian's packages")]
fn env_keeps_the_users_text_as_text() {
    let folder = tempfile::tempdir().unwrap();
    let (odd, mpich) = (folder.path().join("it's $(false) \"x\".so"), backend("mpich4"));
    std::os::unix::fs::symlink(mpich.path("library"), &odd).unwrap();
    let script =
        r#"eval "$("$0" env --mpi "$1")"; echo "$ANYMPI_BACKEND|$LD_LIBRARY_PATH"; "$2" -n 2 "$3""#;
    let job = Job::new("sh").args(["-c", script]).arg(installed("bin/anympi")).arg(&odd);
    let job = job
        .arg(mpich.path("mpiexec"))
        .arg(program("openmpi4", "hello.c"))
        .env("LD_LIBRARY_PATH", "/mine");
    assert_eq!(job.for_mpi().passes_on(mpich), format!("{}|/mine\n", odd.display()));
    assert_eq!(json(anympi("env --abi Open-MPI"))["ANYMPI_ABI"], "openmpi");
}

#[test]
fn env_adds_to_the_users_variables_once() {
    let given = || anympi("env").env("GLIBC_TUNABLES", "glibc.malloc.check=3");
    let first = json(given().env("LD_AUDIT", "libc.so.6"));
    let [auditors, tunables] = ["LD_AUDIT", "GLIBC_TUNABLES"].map(|it| first[it].as_str().unwrap());
    assert!(
        auditors.ends_with("auditor.so:libc.so.6") && tunables.starts_with("glibc.malloc.check=3:")
    );
    assert_eq!(json(given().env("LD_AUDIT", auditors).env("GLIBC_TUNABLES", tunables)), first);
}

#[test]
fn completions_name_the_commands() {
    for shell in ["bash", "zsh", "fish"] {
        assert!(anympi("completions").arg(shell).succeeds().output.contains("doctor"));
    }
}

#[test]
fn calls_are_traced_with_rank_and_names_on_every_front() {
    for builder in crate::BUILDERS {
        let job = backend("openmpi4").run("", program(builder, "suite")).env("ANYMPI_LOG", "calls");
        let cases =
            ["wildcards_match_and_the_status_tells_what", "invalid_arguments_keep_their_class"];
        let trace = job.args(cases).succeeds().errors;
        let wanted =
            "recvtype=MPI_INT, source=MPI_ANY_SOURCE, recvtag=MPI_ANY_TAG, comm=MPI_COMM_WORLD";
        let is_wanted =
            |line: &&str| line.starts_with("anympi: [1] MPI_Sendrecv(") && line.contains(wanted);
        assert_eq!(trace.lines().filter(is_wanted).count(), 1, "{trace}");
        assert!(
            trace.contains("[0] MPI_Bcast returns MPI_ERR_ROOT")
                && trace.contains("[-] MPI_Init_thread(")
        );
        assert_eq!(trace.matches("MPI_Comm_dup(").count(), 2, "the hub's own calls show: {trace}");
    }
}
