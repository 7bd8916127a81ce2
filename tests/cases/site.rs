//! What the people who run a machine get: a modulefile, man pages and the doctor's further checks.

use anympi_tests::{Job, anympi, backend, installed, program};
use std::os::unix::fs::PermissionsExt;

#[test]
#[cfg_attr(feature = "pypi-only", ignore = "needs Debian's packages")]
fn the_modulefile_swaps_and_unloads_without_a_trace() {
    let (folder, mpich) = (tempfile::tempdir().unwrap(), backend("mpich4"));
    let odd = folder.path().join("it's [exit] $HOME \"{x\\.so");
    std::os::unix::fs::symlink(mpich.path("library"), &odd).unwrap();
    let job = anympi("env --module --mpi").arg(&odd).env("GLIBC_TUNABLES", "glibc.malloc.check=3");
    let text = job.env("ANYMPI_EXTENTS", "markers").succeeds().output;
    assert!(!text.contains("malloc") && !text.contains("EXTENTS"), "{text}");
    std::fs::write(folder.path().join("anympi"), text).unwrap();
    let script = r#"source /usr/share/modules/init/bash; module use "$0"
        variables() { env | grep -v '^_\|MODULE\|^MANPATH' | sort; }
        before=$(variables)
        module load anympi && echo "$ANYMPI_BACKEND|$GLIBC_TUNABLES|$(command -v anympi)|$(man -w anympi)" && "$@" &&
        module unload anympi && diff <(echo "$before") <(variables) >&2"#;
    let job = Job::new("bash")
        .args(["-c", script])
        .arg(folder.path())
        .arg(mpich.path("mpiexec"))
        .args(["-n", "2"]);
    let said = job
        .arg(program("openmpi4", "hello.c"))
        .env("GLIBC_TUNABLES", "glibc.malloc.arena_max=2")
        .for_mpi()
        .passes_on(mpich);
    let [command, page] =
        ["bin/anympi", "share/man/man1/anympi.1"].map(|it| installed(it).canonicalize().unwrap());
    let tunables = "glibc.malloc.arena_max=2:glibc.rtld.optional_static_tls=4096";
    assert_eq!(
        said,
        format!("{}|{tunables}|{}|{}\n", odd.display(), command.display(), page.display())
    );
}

#[test]
#[cfg_attr(feature = "pypi-only", ignore = "needs Debian's packages")]
fn each_command_has_a_man_page() {
    let pages = [
        ("anympi", "ANYMPI_ALLOW_SINGLETONS"),
        ("anympi-run", "--mpi"),
        ("anympi-env", "--module"),
        ("anympi-doctor", "scheduler"),
        ("anympi-cc", "-show"),
        ("anympi-fort", "Fortran"),
    ];
    for (page, word) in pages {
        let shown = Job::new("man")
            .args(["--warnings", "-E", "ascii", page])
            .env("MANPATH", installed("share/man"))
            .succeeds();
        assert!(
            shown.output.contains(word) && !shown.output.contains("](") && shown.errors.is_empty(),
            "{shown}"
        );
    }
    assert!(!installed("share/man/man1/anympi-probe.1").exists());
}

#[test]
fn doctor_checks_the_scheduler() {
    let (folder, mpich) = (tempfile::tempdir().unwrap(), backend("mpich5"));
    let srun = folder.path().join("srun");
    let script = r#"#!/bin/sh
        [ "$1" != --mpi=list ] || { printf 'MPI plugin types are...\n\t%s\n' $PLUGINS >&2; exit; }
        shift; exec "$LAUNCHER" "$@""#;
    std::fs::write(&srun, script).unwrap();
    std::fs::set_permissions(&srun, PermissionsExt::from_mode(0o755)).unwrap();
    let doctor = |plugins| {
        let job = anympi("doctor --mpi")
            .arg(mpich.path("library"))
            .env("PLUGINS", plugins)
            .env("SLURM_CONF", "slurm.conf");
        job.env("PATH", format!("{}:/usr/bin:/bin", folder.path().display())).for_mpi()
    };
    let in_job = |launcher: &str| {
        doctor("none pmix pmi2")
            .env("SLURM_JOB_ID", "7")
            .env("LAUNCHER", backend(launcher).path("mpiexec"))
    };
    let says = |output: String, words| assert!(output.contains(words), "{output}");
    says(doctor("pmi2").succeeds().output, "scheduler: Slurm; start jobs with srun --mpi=pmi2");
    says(
        doctor("none pmix").is_refused(&["1 of"]).output,
        "scheduler: FAILED: Slurm has no plugin for pmi2",
    );
    says(
        in_job("mpich5").succeeds().output,
        "scheduler: Slurm; ok on 2 ranks with srun --mpi=pmi2",
    );
    says(in_job("openmpi5").is_refused(&["1 of"]).output, "with srun --mpi=pmi2: wrong launcher");
}

#[test]
#[cfg_attr(feature = "pypi-only", ignore = "needs Debian's packages")]
fn doctor_tells_the_gpu_support_that_a_rank_finds() {
    let module = crate::cray::installation("doctor", "cray", &["hsa"]);
    std::fs::create_dir_all(module.join("bin")).unwrap();
    Job::new("ln")
        .arg("-sf")
        .arg(backend("mpich5").path("mpiexec").with_file_name("mpiexec.gforker"))
        .arg(module.join("bin/mpiexec"))
        .succeeds();
    let doctor = || anympi("doctor").env("CRAY_MPICH_DIR", &module).for_mpi();
    let said = doctor().succeeds().output;
    assert!(
        said.contains("GPU: the backend supports none")
            && said.contains("MPICH_GPU_SUPPORT_ENABLED=1"),
        "{said}"
    );
    let said = doctor().env("MPICH_GPU_SUPPORT_ENABLED", "1").succeeds().output;
    assert!(said.contains("GPU: the backend supports rocm\n"), "{said}");
}
