//! Build systems on `anympi prefix`, on a machine that has other MPIs.

use anympi_backends::elf::Elf;
use anympi_tests::{Job, anympi, backend, root};
use std::path::{Path, PathBuf};

fn prefix() -> PathBuf {
    anympi("prefix").succeeds().output.trim_end().into()
}

/// Runs a script in `folder`, with `$PREFIX` and `$EXAMPLES`.
fn shell(folder: &Path, script: &str) -> Job {
    let job = Job::new("sh").args(["-ec", &format!("cd \"$0\"; {script}")]).arg(folder).within(300);
    job.env("PREFIX", prefix()).env("EXAMPLES", root().join("examples/builds")).for_mpi()
}

fn links_only_ours(program: &Path) {
    let file = Elf::open(program).unwrap();
    let needed = Vec::from_iter(file.needed().iter().map(|name| name.to_str().unwrap()));
    let of_mpi = Vec::from_iter(needed.iter().filter(|name| name.contains("mpi")));
    assert!(!of_mpi.is_empty() && of_mpi.iter().all(|it| it.contains("_abi.so")), "{needed:?}");
}

const PROGRAMS: [&str; 3] = ["ring", "sum-cxx", "sum-fortran"];

fn runs_on_both_families(folder: &Path, script: &str, programs: &[&str]) {
    programs.iter().for_each(|name| links_only_ours(&folder.join(name)));
    for backend in ["mpich4", "openmpi4"].map(backend) {
        let output =
            shell(folder, script).env("ANYMPI_BACKEND", backend.path("library")).succeeds().output;
        let passed = output
            .lines()
            .filter(|it| it.contains("2 ranks, sum 3, on") && it.contains(backend.fact("release")));
        assert_eq!(passed.count(), programs.len(), "{output}");
    }
}

#[test]
#[cfg_attr(feature = "pypi-only", ignore = "needs Debian's packages")]
fn cmake_finds_it_in_three_languages() {
    let folder = tempfile::tempdir().unwrap();
    shell(folder.path(), r#"cmake -S "$EXAMPLES" -DMPI_HOME="$PREFIX"; make -j2"#).succeeds();
    runs_on_both_families(folder.path(), "ctest --verbose", &PROGRAMS);
}

#[test]
#[cfg_attr(feature = "pypi-only", ignore = "needs Debian's packages")]
fn meson_finds_it_in_three_languages() {
    let folder = tempfile::tempdir().unwrap();
    let script = r#"export PATH="$PREFIX/bin:$PATH" PKG_CONFIG_PATH="$PREFIX/lib/pkgconfig"
        meson setup . "$EXAMPLES"; meson compile"#;
    shell(folder.path(), script).succeeds();
    let each = format!(
        r#"for name in {}; do "$PREFIX/bin/mpirun" -np 2 ./$name; done"#,
        PROGRAMS.join(" ")
    );
    runs_on_both_families(folder.path(), &each, &PROGRAMS);
}

#[test]
#[cfg_attr(feature = "pypi-only", ignore = "needs Debian's packages")]
fn autoconf_finds_it_by_its_wrapper_and_by_its_folders() {
    let by_folders =
        r#"CC=cc CPPFLAGS="-I$PREFIX/include" LDFLAGS="-L$PREFIX/lib -Wl,-rpath,$PREFIX/lib""#;
    for settings in ["", by_folders] {
        let folder = tempfile::tempdir().unwrap();
        let script = format!(
            r#"PATH="$PREFIX/bin:$PATH"; autoconf -o configure "$EXAMPLES/configure.ac"; ./configure --srcdir="$EXAMPLES" {settings}; make"#
        );
        shell(folder.path(), &script).succeeds();
        runs_on_both_families(folder.path(), "make check", &["ring"]);
    }
}

#[test]
fn the_wrappers_answer_both_vendors_questions() {
    // The scripts set these for the vendors' own wrappers, and ours follow them too.
    let choices = ["MPICH_CC", "MPICH_CXX", "MPICH_FC", "OMPI_CC", "OMPI_CXX", "OMPI_FC"];
    let start = |wrapper: &str| {
        let job = Job::new(prefix().join("bin").join(wrapper));
        choices.iter().fold(job, |job, name| job.env(name, ""))
    };
    let ask = |wrapper: &str, question: &str| {
        start(wrapper).args(question.split(' ')).succeeds().output.trim().to_owned()
    };
    for wrapper in ["mpicc", "mpicxx", "mpic++", "mpiCC", "mpifort", "mpif90", "mpif77"] {
        let [command, compile, link] =
            ["command", "compile", "link"].map(|it| ask(wrapper, &format!("--showme:{it}")));
        let language = [("mpif", "gfortran"), ("mpicc", "cc"), ("mpi", "c++")];
        assert_eq!(command, language.iter().find(|it| wrapper.starts_with(it.0)).unwrap().1);
        for question in ["-show", "--showme", "-link-info", "-link_info"] {
            assert_eq!(ask(wrapper, question), format!("{command} {compile} {link}"));
        }
        assert_eq!(ask(wrapper, "-compile-info"), format!("{command} {compile}"));
        assert_eq!(
            [ask(wrapper, "-show-compile-info"), ask(wrapper, "-show-link-info")],
            [compile, link]
        );
        let has = |question, file| {
            ask(wrapper, question).split(' ').any(|it| Path::new(it).join(file).exists())
        };
        assert!(has("-showme:incdirs", "mpi.h") && has("-showme:libdirs", "libmpi_abi.so"));
        assert!(ask(wrapper, "--showme:libs").split(' ').any(|name| name == "mpi_abi"));
        assert!(ask(wrapper, "--showme:version").contains("MPI 5.0.0 through anympi"));
    }
    let chosen = start("mpicxx").arg("-show").env("OMPI_CXX", "other");
    assert!(chosen.succeeds().output.starts_with("other -I"));
    assert!(ask("mpicc", "-cc=other -show -c a.c").starts_with("other -I"));
}
