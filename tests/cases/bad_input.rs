//! What cannot work gets one clear message and a failure.

use anympi_tests::{Job, anympi, backend, compile, installed, program};
use std::path::PathBuf;

pub fn mock(kind: &str, options: &[&str]) -> PathBuf {
    let define = format!("-D{kind}");
    compile(
        "plain",
        "mock.c",
        &format!("{kind}.so"),
        &[&["-shared", "-fPIC", &define], options].concat(),
    )
}

fn hello() -> Job {
    Job::new(program("standard", "hello.c")).for_mpi()
}

#[test]
fn an_unusable_backend_is_named_with_its_cause() {
    let folder = tempfile::tempdir().unwrap();
    let [text, cut] = ["text.so", "cut.so"].map(|name| folder.path().join(name));
    std::fs::write(&text, "not a library").unwrap();
    std::fs::write(&cut, &std::fs::read(backend("openmpi4").path("library")).unwrap()[..50_000])
        .unwrap();
    let gone = compile(
        "plain",
        "mock.c",
        "gone.so",
        &["-shared", "-DNOT_MPI", "-Wl,-soname,libgone.so.1"],
    );
    let options =
        ["-shared", "-fPIC", "-DUNKNOWN_ABI", "-Wl,--no-as-needed", gone.to_str().unwrap()];
    let cases = [
        (folder.path().join("absent.so"), "does not exist"),
        (folder.path().into(), "found no MPI library in"),
        (text, "not an ELF file"),
        (cut, "damaged"),
        (mock("NOT_MPI", &[]), "not an MPI library"),
        (mock("UNKNOWN_ABI", &[]), "ABI is unknown"),
        (mock("DRAFT_ABI", &[]), "draft"),
        (compile("plain", "mock.c", "short.so", &options), "libgone.so.1"),
        (installed("lib/anympi/standard/libmpi_abi.so.1"), "own fronts"),
        (installed("lib/anympi/mpich/libmpich.so.12"), "own fronts"),
        (installed("lib/anympi/openmpi/libmpi.so.40"), "own fronts"),
    ];
    for (path, cause) in cases {
        let outcome =
            hello().env("ANYMPI_BACKEND", &path).is_refused(&[path.to_str().unwrap(), cause]);
        assert_eq!(outcome.errors.lines().count(), 1, "{outcome}");
    }
}

#[test]
fn a_wrong_setting_is_named() {
    hello().env("ANYMPI_LOG", "everything").is_refused(&["ANYMPI_LOG", "everything"]);
    hello().env("ANYMPI_EXTENTS", "tight").is_refused(&["ANYMPI_EXTENTS", "padded or markers"]);
    hello().env("ANYMPI_PRELOAD", "/absent.so").is_refused(&["ANYMPI_PRELOAD", "/absent.so"]);
}

#[test]
fn the_wrong_launcher_is_stopped_and_the_right_one_named() {
    let pairs = [
        ("mpich4", "openmpi4"),
        ("openmpi4", "mpich4"),
        ("openmpi5", "mpich5"),
        ("intel", "openmpi5"),
        ("openmpi4", "intel"),
    ];
    for (launcher, library) in pairs.map(|(one, other)| (backend(one), backend(other))) {
        let words = ["wrong launcher", library.fact("mpiexec")];
        let job = || launcher.launcher().env("ANYMPI_BACKEND", library.path("library"));
        job().arg(program("standard", "hello.c")).is_refused(&words);
        // A script may stand between.
        job()
            .args(["sh", "-c", "\"$0\" run \"$1\"; exit $?"])
            .arg(installed("bin/anympi"))
            .arg(program(&library.name, "hello.c"))
            .is_refused(&words);
        let direct = job().arg(installed("bin/anympi")).args(["run", "--direct"]);
        direct.arg(program(&library.name, "hello.c")).is_refused(&["wrong launcher"]);
    }
}

#[test]
fn a_launcher_that_sets_no_pmi_size_is_noticed() {
    let (hello, openmpi) = (program("standard", "hello.c"), backend("openmpi4"));
    for mpich in ["mpich4", "mpich5"].map(backend) {
        let job = || mpich.launcher().arg("-pmi-port").arg(&hello);
        job().passes_on(mpich);
        job().env("ANYMPI_BACKEND", openmpi.path("library")).is_refused(&["wrong launcher"]);
    }
    let prterun = backend("openmpi5").path("mpiexec").with_file_name("prterun");
    let job = || Job::new(&prterun).args(["--allow-run-as-root", "-n", "2"]).arg(&hello).for_mpi();
    job().passes_on(backend("openmpi5"));
    job().env("ANYMPI_BACKEND", backend("mpich4").path("library")).is_refused(&["wrong launcher"]);
    // What MVAPICH's mpirun_rsh and Cray's PALS set. Neither can be run here.
    for size in ["MV2_COMM_WORLD_SIZE", "MVP_COMM_WORLD_SIZE", "PALS_LOCAL_SIZE"] {
        let job = Job::new(&hello).env("ANYMPI_BACKEND", openmpi.path("library")).env(size, "2");
        job.for_mpi().is_refused(&["wrong launcher", "world of 1"]);
    }
}

#[test]
fn a_program_that_cannot_be_run_is_named_with_its_cause() {
    anympi("run ./absent").is_refused(&["no program ./absent"]);
    anympi("inspect sh").is_refused(&["links no MPI"]);
    let inside = ["-DDRAFT_ABI", "-Wl,--defsym,main=0"];
    for (name, options) in [("static", &["-static", "-s"][..]), ("partly-static", &[])] {
        let linked = compile("plain", "mock.c", name, &[&inside, options].concat());
        anympi("run").arg(linked).is_refused(&["statically"]);
    }
}

#[test]
fn damaged_elf_files_never_crash_the_reader() {
    let whole = std::fs::read(mock("DRAFT_ABI", &[])).unwrap();
    let (file, mut state, mut opened) = (tempfile::NamedTempFile::new().unwrap(), 1u64, 0);
    let mut below = |limit: usize| {
        state = state.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407);
        (state >> 33) as usize % limit
    };
    for _ in 0..20_000 {
        let mut bytes = whole.clone();
        for _ in 0..1 + below(8) {
            // The headers and the dynamic tables are at the two ends.
            let place = [below(1500), whole.len() - 1 - below(2200), below(whole.len())][below(3)];
            bytes[place] = [0, 0xff, below(256) as u8][below(3)];
        }
        std::fs::write(&file, bytes).unwrap();
        if let Ok(elf) = anympi_backends::elf::Elf::open(file.path()) {
            let _ = (elf.family(), elf.vendor(), elf.needed(), elf.interpreter(), elf.run_path());
            opened += usize::from(elf.imports().count() > 0);
        }
    }
    assert!((10_000..20_000).contains(&opened), "{opened} files were read");
}
