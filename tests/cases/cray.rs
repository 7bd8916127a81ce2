//! Cray MPICH, as a mock: Debian's MPICH behind Cray's names, folders and checks.

use crate::bad_input::mock;
use anympi_tests::{Job, anympi, backend, compile, program, target};
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

/// A copy of a real library, under this soname, in which the loader finds no symbol with one of `hidden`.
pub fn disguised(name: &str, soname: &str, hidden: &[&str]) -> PathBuf {
    let original = backend(name).path("library");
    let mut bytes = std::fs::read(&original).unwrap();
    for part in hidden {
        let places = Vec::from_iter(
            bytes
                .windows(part.len())
                .enumerate()
                .filter(|it| it.1 == part.as_bytes())
                .map(|it| it.0),
        );
        places.into_iter().for_each(|place| bytes[place] = b'Z');
    }
    let copy = target().join("programs/disguised").join(soname);
    std::fs::create_dir_all(copy.parent().unwrap()).unwrap();
    std::fs::write(&copy, bytes).unwrap();
    let (file, folder) =
        (anympi_backends::elf::Elf::open(&original).unwrap(), original.parent().unwrap());
    let run_path = file.run_path().replace("$ORIGIN", folder.to_str().unwrap());
    // It mixes the two up in one run.
    for options in [["--set-soname", soname], ["--set-rpath", &run_path]] {
        Job::new("patchelf").args(options).arg(&copy).succeeds();
    }
    copy
}

/// Options for a mock that stands in front of a real library, or of such a copy.
pub fn linking(copy: &Path) -> [String; 2] {
    [
        format!("-Wl,--no-as-needed,-rpath,{}", copy.parent().unwrap().display()),
        copy.display().to_string(),
    ]
}

/// MPICH with no query for GPU support but `MPIX_GPU_query_support`.
pub fn with_one_query() -> &'static [String; 2] {
    static OPTIONS: OnceLock<[String; 2]> = OnceLock::new();
    OPTIONS.get_or_init(|| {
        linking(&disguised("mpich4", "libbase.so.1", &["Query_hip", "Query_cuda", "Query_ze"]))
    })
}

/// Gives what the module sets `CRAY_MPICH_DIR` to. Of the transports, those that are not `usable` lack their
/// GPU's runtime.
pub fn installation(release: &str, flavour: &str, usable: &[&str]) -> PathBuf {
    let (soname, options) = (format!("libmpi_{flavour}.so.12"), with_one_query());
    let named = format!("-Wl,-soname,{soname}");
    let options = ["-shared", "-fPIC", "-DCRAY", &named, &options[0], &options[1]];
    let library =
        compile("plain", "mock.c", &format!("cray/{release}/ofi/any/1.0/lib/{soname}"), &options);
    let runtime = compile(
        "plain",
        "mock.c",
        "runtime.so",
        &["-shared", "-DNOT_MPI", "-Wl,-soname,libruntime.so.1"],
    );
    for kind in ["cuda", "hsa"] {
        let define = format!("-DTRANSPORT_KIND=\"{kind}\"");
        let mut options = vec!["-shared", "-fPIC", "-DTRANSPORT", &define, "-Wl,--no-as-needed"];
        options.extend(runtime.to_str().filter(|_| !usable.contains(&kind)));
        compile(
            "plain",
            "mock.c",
            &format!("cray/{release}/gtl/lib/libmpi_gtl_{kind}.so.0"),
            &options,
        );
    }
    library.ancestors().nth(2).unwrap().into()
}

/// Hydra plays srun. Under another name it brings no library of its own.
fn launch(module: &Path, program: PathBuf) -> Job {
    let script = r#"cp "$0" srun && exec ./srun -n 2 "$@""#;
    let job = Job::new("sh")
        .args(["-c", script])
        .arg(backend("mpich5").path("mpiexec").with_file_name("mpiexec.gforker"));
    job.arg(program).env("CRAY_MPICH_DIR", module).for_mpi()
}

#[test]
#[cfg_attr(feature = "pypi-only", ignore = "needs Debian's packages")]
fn the_loaded_module_is_the_backend_in_every_flavour() {
    for flavour in ["cray", "gnu_123", "nvidia", "yet_to_come"] {
        let module = installation(flavour, flavour, &[]);
        let output = launch(&module.join(""), program("standard", "hello.c")).succeeds().output;
        assert!(output.starts_with("ran on 2 ranks") && output.contains("CRAY MPICH"), "{output}");
        let said = anympi("list").env("CRAY_MPICH_DIR", &module).succeeds().output;
        assert!(
            said.starts_with(&format!("* {}/lib/libmpi_{flavour}.so.12", module.display())),
            "{said}"
        );
        assert!(said.contains("Cray MPICH 8.1.25; ABI: mpich"), "{said}");
    }
    // Another MPI's own launcher still brings that MPI.
    let (openmpi, module) = (backend("openmpi4"), installation("cray", "cray", &[]));
    openmpi
        .launcher()
        .arg(program("standard", "hello.c"))
        .env("CRAY_MPICH_DIR", module)
        .passes_on(openmpi);
}

#[test]
#[cfg_attr(feature = "pypi-only", ignore = "needs Debian's packages")]
fn cray_is_a_backend_s_name() {
    let (mpich, module) = (backend("mpich4"), installation("gnu_123", "gnu_123", &[]));
    let job = || mpich.launcher().arg(program("standard", "hello.c")).env("ANYMPI_BACKEND", "Cray");
    for (variable, value) in
        [("CRAY_MPICH_DIR", module.clone()), ("LD_LIBRARY_PATH", module.join("lib"))]
    {
        assert!(job().env(variable, value).succeeds().output.contains("CRAY MPICH"));
    }
    job().is_refused(&["found no Cray MPICH"]);
}

#[test]
#[cfg_attr(feature = "pypi-only", ignore = "needs Debian's packages")]
fn the_gpu_transport_is_loaded_when_it_is_asked_for_and_the_queries_tell() {
    let job = |release, usable: &[&str]| {
        launch(&installation(release, "gnu_123", usable), program("standard", "gpu_queries.c"))
            .env("MPICH_GPU_SUPPORT_ENABLED", "1")
    };
    let answers = |job: Job| job.passes_on(backend("mpich4"));
    assert_eq!(
        answers(job("amd", &["hsa"])),
        "cuda 0 rocm 1\nhip 1 ze 0\nby number 0 0 1 0\ncommunicator mpi,system,rocm\nwindow mpi,system,rocm\n\
         file mpi,system,rocm\nsession mpi,system,rocm,rocm:device\n"
    );
    let both = || job("both", &["cuda", "hsa"]);
    assert!(answers(both().env("CRAY_ACCEL_TARGET", "nvidia80")).starts_with("cuda 1 rocm 0"));
    assert!(answers(both().env("CRAY_ACCEL_TARGET", "amd_gfx90a")).starts_with("cuda 0 rocm 1"));
    assert!(answers(both().env("MPICH_GPU_SUPPORT_ENABLED", "0")).starts_with("cuda 0 rocm 0"));
    job("none", &[]).is_refused(&[
        "MPICH_GPU_SUPPORT_ENABLED",
        "libmpi_gtl_hsa",
        "libruntime.so.1",
    ]);
    assert!(
        answers(job("none", &[]).env("ANYMPI_PRELOAD", mock("TRANSPORT", &[])))
            .starts_with("cuda 1")
    );
}
