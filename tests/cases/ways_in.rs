//! However a program gets to its MPI, the swap takes.

use anympi_tests::{Backend, backend, compile, patched, program};
use std::ffi::OsString;
use std::path::{Path, PathBuf};

/// A builder with its library's soname, and a backend of the other family.
pub const SWAPS: [(&str, &str, &str); 2] =
    [("mpich4", "libmpich.so.12", "openmpi4"), ("openmpi4", "libmpi.so.40", "mpich4")];

/// By `anympi run` with and without `-n`, and after `anympi env`.
pub fn swaps(backend: &Backend, options: &str, words: &[&dyn AsRef<Path>]) {
    let words = Vec::from_iter(words.iter().map(|word| OsString::from(word.as_ref())));
    backend.run(options, &words[0]).args(&words[1..]).passes_on(backend);
    let under_launcher = backend.launcher().arg(anympi_tests::installed("bin/anympi")).arg("run");
    under_launcher.args(options.split_whitespace()).args(&words).passes_on(backend);
    backend.launcher_after_env(options).args(&words).passes_on(backend);
}

/// A module that is built with a vendor's header, and not linked to its library.
pub fn unlinked(builder: &str) -> PathBuf {
    let include = format!("-I{}", backend(builder).fact("include"));
    compile("plain", "hello.c", &format!("unlinked-{builder}.so"), &["-shared", "-fPIC", &include])
}

fn folder_of(builder: &str) -> String {
    backend(builder).path("library").parent().unwrap().display().to_string()
}

#[test]
fn a_run_path_behind_a_wrapper() {
    for (builder, _, name) in SWAPS {
        for tags in ["disable", "enable"] {
            let option = format!("-Wl,--{tags}-new-dtags,-rpath,{}", folder_of(builder));
            let hello = compile(builder, "hello.c", &format!("hello-{tags}"), &[&option]);
            swaps(backend(name), "", &[&"nice", &"env", &hello]);
        }
    }
}

#[test]
fn a_path_in_place_of_the_soname() {
    for (builder, soname, name) in SWAPS {
        let options = ["--replace-needed", soname, backend(builder).fact("library")];
        swaps(backend(name), "", &[&patched(&program(builder, "hello.c"), "by-path", &options)]);
    }
}

#[test]
fn dlopen_by_name_and_by_path() {
    let opener = program("plain", "open_locally.c");
    for (builder, soname, name) in SWAPS {
        let whole = backend(builder).path("library").canonicalize().unwrap();
        for library in [soname.into(), whole] {
            swaps(backend(name), "", &[&opener, &"-g", &library, &unlinked(builder)]);
        }
    }
}

#[test]
fn a_script_that_resets_the_search_path_or_preloads_the_real_library() {
    for (builder, _, name) in SWAPS {
        let (folder, library) = (folder_of(builder), backend(builder).fact("library"));
        for setting in [format!("LD_LIBRARY_PATH={folder}"), format!("LD_PRELOAD={library}")] {
            let script = format!("export {setting}; \"$0\"; exit $?");
            swaps(backend(name), "", &[&"sh", &"-c", &script, &program(builder, "hello.c")]);
        }
    }
}

#[test]
fn a_wrong_abi_option_is_no_way_round() {
    for (builder, _, name) in SWAPS {
        let wrong = format!("--abi {}", backend(name).fact("family"));
        swaps(backend(name), &wrong, &[&"env", &program(builder, "hello.c")]);
    }
}

/// Open MPI's launcher then puts its own folder first on `LD_LIBRARY_PATH`.
#[test]
fn open_mpi_s_launcher_by_its_full_path() {
    let openmpi = backend("openmpi5");
    openmpi.launcher_after_env("").arg(program("openmpi4", "hello.c")).passes_on(openmpi);
}

#[test]
#[cfg_attr(feature = "pypi-only", ignore = "needs Debian's packages")]
fn a_real_mpi_that_gets_in_stops_the_process() {
    let (mpich, openmpi) = (backend("mpich4"), backend("openmpi4"));
    let folder = tempfile::tempdir().unwrap();
    let renamed = folder.path().join("libsite.so");
    std::os::unix::fs::symlink(mpich.path("library"), &renamed).unwrap();
    let words = ["a real MPI of the mpich family", renamed.to_str().unwrap()];
    let options = ["--replace-needed", "libmpich.so.12", words[1]];
    let linked = patched(&program("mpich4", "hello.c"), "renamed", &options);
    openmpi.run("", &linked).is_refused(&words);
    anympi_tests::anympi("inspect").arg(&linked).is_refused(&["no front stands in for", words[1]]);
    let opener = openmpi.launcher_after_env("").arg(program("plain", "open_locally.c"));
    opener.arg("-g").arg(&renamed).arg(unlinked("mpich4")).is_refused(&words);
}
