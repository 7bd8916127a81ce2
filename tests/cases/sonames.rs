//! The names by which programs ask for MPI.

use crate::ways_in::{SWAPS, swaps, unlinked};
use anympi_tests::{after_env, backend, compile, patched, program};
use std::path::PathBuf;

fn asking_for(builder: &str, soname: &str, name: &str) -> PathBuf {
    patched(
        &program(builder, "hello.c"),
        &format!("asks-{name}"),
        &["--replace-needed", soname, name],
    )
}

#[test]
fn cray_s_and_mvapich_s() {
    let openmpi = backend("openmpi4");
    for name in [
        "libmpi_cray.so.12",
        "libmpi_gnu_123.so.12",
        "libmpi_nvidia.so.12",
        "libmpi.so.0",
        "libmpich.so",
    ] {
        let hello = asking_for("mpich4", "libmpich.so.12", name);
        let both = patched(
            &hello,
            &format!("fortran-{name}"),
            &["--add-needed", "libmpifort_gnu_91.so.12"],
        );
        openmpi.run("", both).passes_on(openmpi);
    }
}

#[test]
fn the_standard_abi_s_profiling_library() {
    let (hello, mpich) =
        (asking_for("standard", "libmpi_abi.so.1", "libpmpi_abi.so.1"), backend("mpich4"));
    mpich.run("", hello).passes_on(mpich);
}

#[test]
fn another_library_that_is_called_libmpi_is_left_alone() {
    let options = ["-shared", "-fPIC", "-DOTHER_MPI", "-Wl,-soname,libmpi.so.0"];
    let library = compile("plain", "bystander.c", "other/libmpi.so.0", &options);
    let rpath = format!("-Wl,-rpath,{}", library.parent().unwrap().display());
    let user = compile(
        "plain",
        "bystander.c",
        "other/user",
        &["-DCALLS", library.to_str().unwrap(), &rpath],
    );
    assert_eq!(after_env("").arg(user).succeeds().errors, "");
}

#[test]
fn plain_libmpi_means_what_the_user_says() {
    let opener = program("plain", "open_locally.c");
    for (builder, soname, name) in SWAPS {
        let said = format!("--abi {}", backend(builder).fact("family"));
        swaps(backend(name), &said, &[&opener, &"-g", &"libmpi.so", &unlinked(builder)]);
        swaps(backend(name), &said, &[&asking_for(builder, soname, "libmpi.so")]);
    }
    let job = after_env("").arg(opener).arg("libmpi.so").env("ANYMPI_ABI", "lam");
    job.is_refused(&["ANYMPI_ABI", "lam"]);
}

#[test]
fn plain_libmpi_else_means_the_file_that_the_program_would_get() {
    let opener = program("plain", "open_locally.c");
    for (builder, _, name) in SWAPS {
        let folder = tempfile::tempdir().unwrap();
        let (link, module) = (folder.path().join("libmpi.so"), unlinked(builder));
        std::os::unix::fs::symlink(backend(builder).path("library"), &link).unwrap();
        let setting = format!("LD_LIBRARY_PATH={}", folder.path().display());
        swaps(backend(name), "", &[&"env", &setting, &opener, &"-g", &"libmpi.so", &module]);
        swaps(backend(name), "", &[&opener, &"-g", &link, &module]);
    }
}

#[test]
#[cfg_attr(feature = "pypi-only", ignore = "needs Debian's packages")]
fn what_libtool_adds_may_be_absent_or_of_another_release() {
    let (before, after) = (["-Wl,--no-as-needed", "-lopen-rte", "-lopen-pal"], "libopen-pal.so.39");
    let present = compile("openmpi4", "hello.c", "hello-libtool", &before);
    let absent =
        patched(&present, "hello-absent", &["--replace-needed", "libopen-pal.so.40", after]);
    for name in ["mpich4", "openmpi4", "openmpi5"] {
        for hello in [&present, &absent] {
            backend(name).run("", hello).passes_on(backend(name));
        }
    }
    for openmpi in ["openmpi4", "openmpi5"].map(backend) {
        openmpi.run("--direct", &present).passes_natively_on(openmpi);
    }
}
