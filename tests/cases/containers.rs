//! `--image`, with images that are older and newer than the host.

use anympi_tests::{Backend, Job, anympi, backend, compile, installed, program, root};
use std::path::{Path, PathBuf};

const OLDER: &str = "bullseye";
const NEWER: &str = "trixie";

/// A release of Debian with no MPI, or with these packages.
fn image(release: &str, packages: &[&str]) -> PathBuf {
    let job = Job::new(root().join("scripts/image.sh")).args([release, "libstdc++6", "zlib1g"]);
    job.args(packages).within(600).succeeds().output.trim().into()
}

/// A copy of an image that a script has changed, with the program as `/app`.
fn changed(image: &Path, program: &Path, script: &str) -> tempfile::TempDir {
    let copy = tempfile::Builder::new().prefix("an image, ").tempdir().unwrap();
    let script =
        format!(r#"cd "$0"; cp -a "$1"/. .; cp "$2" app; L=usr/lib/x86_64-linux-gnu; {script}"#);
    Job::new("sh").args(["-ec", &script]).args([copy.path(), image, program]).succeeds();
    copy
}

fn contained() -> PathBuf {
    compile(
        "mpich4",
        "contained.c",
        "contained",
        &["-Wl,--no-as-needed", "-l:libz.so.1", "-lstdc++"],
    )
}

fn run(backend: &Backend, options: &str, image: &Path) -> Job {
    anympi(&format!("run {options} --mpi"))
        .arg(backend.path("library"))
        .arg("--image")
        .arg(image)
        .for_mpi()
}

fn listing(image: &Path) -> String {
    Job::new("find").arg(image).args(["-printf", "%p %T@\n"]).succeeds().output
}

/// Charliecloud gives each rank a user namespace, also as root.
#[test]
#[cfg_attr(feature = "pypi-only", ignore = "needs Debian's packages")]
fn an_image_without_mpi_runs_on_each_backend_and_stays_as_it_is() {
    for release in [OLDER, NEWER] {
        let image = changed(&image(release, &[]), &contained(), "");
        let before = listing(image.path());
        crate::on_each_backend(|backend| {
            for engine in ["bwrap", "charliecloud"] {
                let job = run(backend, &format!("-n 2 --engine {engine}"), image.path());
                let files = job.args(["/app", "zlibVersion", "__cxa_demangle"]).passes_on(backend);
                assert_eq!(
                    files,
                    "/lib/x86_64-linux-gnu/libz.so.1\n/lib/x86_64-linux-gnu/libstdc++.so.6\n"
                );
            }
        });
        assert_eq!(listing(image.path()), before);
    }
}

#[test]
#[cfg_attr(feature = "pypi-only", ignore = "needs Debian's packages")]
fn large_messages_stay_in_shared_memory() {
    let image = changed(&image(NEWER, &[]), &contained(), "");
    let job = run(backend("mpich4"), "-n 2 --engine charliecloud", image.path()).arg("/app");
    let output = job.env("UCX_LOG_LEVEL", "info").succeeds().output;
    let lanes = Vec::from_iter(output.lines().filter(|line| line.contains("ep_cfg")));
    assert!(
        lanes.iter().any(|it| it.contains("tag(sysv/") || it.contains("tag(posix/")),
        "{output}"
    );
    assert!(lanes.iter().all(|it| !it.contains("tcp/")), "{output}");
}

#[test]
#[cfg_attr(feature = "pypi-only", ignore = "needs Debian's packages")]
fn only_what_is_too_old_is_replaced() {
    let sums = "cd /lib/x86_64-linux-gnu; cksum libc.so.6 libstdc++.so.6 libz.so.1";
    let of = |job: Job| Vec::from_iter(job.succeeds().output.lines().map(String::from));
    let hosts = of(Job::new("sh").args(["-c", sums]));
    for (release, replaced) in [(OLDER, [true, false, false]), (NEWER, [false; 3])] {
        let inside =
            of(run(backend("openmpi4"), "", &image(release, &[])).args(["sh", "-c", sums]));
        assert_eq!(Vec::from_iter(inside.iter().zip(&hosts).map(|(a, b)| a == b)), replaced);
    }

    let needy = r#"echo '#include <condition_variable>
        void sleep(std::condition_variable &v, std::unique_lock<std::mutex> &l) { v.wait(l); }' |
        c++ -shared -fPIC -xc++ - -o "$0/libneedy.so""#;
    let (folder, mpich) = (tempfile::tempdir().unwrap(), backend("mpich5"));
    Job::new("sh").args(["-c", needy]).arg(folder.path()).succeeds();
    let older = changed(&image(OLDER, &[]), &contained(), "");
    let job = || {
        run(mpich, "-n 2", older.path())
            .arg("/app")
            .env("ANYMPI_PRELOAD", folder.path().join("libneedy.so"))
    };
    job().passes_on(mpich);

    // Neither can stand in for the other.
    let forked = r#"echo 'FORK_1 { *; };' >map
        cc -shared -xc /dev/null -Wl,--version-script=map -o "$0/libstdc++.so.6""#;
    Job::new("sh")
        .args(["-c", forked])
        .arg(older.path().join("usr/lib/x86_64-linux-gnu"))
        .succeeds();
    job().is_refused(&["libneedy.so needs", "libstdc++.so.6", "FORK_1"]);
}

#[test]
#[cfg_attr(feature = "pypi-only", ignore = "needs Debian's packages")]
fn an_images_own_mpi_stays_out_of_the_way() {
    // Debian's, with its plugins where the host has its own, and settings that lead to it.
    let settings = r#"mkdir ch; printf '%s\n' LD_LIBRARY_PATH=/$L OPAL_PREFIX=/absent GREETING=image >ch/environment"#;
    let image = changed(&image(OLDER, &["libopenmpi3"]), &program("openmpi4", "hello.c"), settings);
    for backend in ["openmpi4", "mpich4", "openmpi5"].map(backend) {
        let job =
            run(backend, "-n 2", image.path()).args(["sh", "-c", "printf %s $GREETING; exec /app"]);
        assert!(job.env("GREETING", "host").passes_on(backend).starts_with("image"));
    }

    // The program at the very path of the host's MPI, which is not in the shared /tmp.
    let (wheel, copy) = (backend("openmpi5"), tempfile::tempdir_in("/var/tmp").unwrap());
    Job::new("cp").arg("-a").arg(wheel.path("include").join("../.")).arg(copy.path()).succeeds();
    let app = copy.path().join("lib/app");
    let inside = image.path().join(app.strip_prefix("/").unwrap());
    Job::new("install").arg("-D").args([image.path().join("app"), inside]).succeeds();
    let job = anympi("run -n 2 --image").arg(image.path()).arg("--mpi").args([copy.path(), &app]);
    job.for_mpi().passes_on(wheel);
}

#[test]
#[cfg_attr(feature = "pypi-only", ignore = "needs Debian's packages")]
fn under_a_launcher_the_binds_are_found_once() {
    let image = changed(&image(NEWER, &[]), &contained(), "");
    for backend in ["mpich4", "openmpi4"].map(backend) {
        let under = backend
            .launcher()
            .arg(installed("bin/anympi"))
            .args(["run", "--image"])
            .arg(image.path());
        for job in [under, run(backend, "-n 2", image.path())] {
            let outcome = job.arg("/app").env("ANYMPI_LOG", "load").succeeds();
            assert!(
                outcome.output.starts_with("ran on 2 ranks")
                    && outcome.output.contains(backend.fact("release"))
            );
            assert_eq!(outcome.errors.matches("found the binds").count(), 1, "{outcome}");
        }
    }
}

#[test]
#[cfg_attr(feature = "pypi-only", ignore = "needs Debian's packages")]
fn the_hosts_mpi_is_read_only_and_the_users_folders_are_shared() {
    let (data, image) = (tempfile::tempdir().unwrap(), image(NEWER, &[]));
    let script = r#"for place in "$ANYMPI_BACKEND" /.anympi/lib/anympi /usr /kept . /data; do
        if [ -w "$place" ]; then echo "$place"; fi; done; read -r line; echo "$line$1" >/data/file; exit 7"#;
    for engine in ["bwrap", "charliecloud"] {
        let job = run(backend("mpich5"), &format!("--engine {engine}"), &image);
        let job = job
            .args(["/data", "/kept:ro"].map(|it| format!("--bind={}:{it}", data.path().display())));
        let outcome = job.args(["sh", "-c", script, "", engine]).input("a b \n").run();
        assert_eq!((outcome.code, &*outcome.output), (Some(7), ".\n/data\n"), "{outcome}");
        assert_eq!(
            std::fs::read_to_string(data.path().join("file")).unwrap(),
            format!("a b{engine}\n")
        );
    }
}

#[test]
#[cfg_attr(feature = "pypi-only", ignore = "needs Debian's packages")]
fn what_cannot_run_is_refused_before_any_rank_starts() {
    let (mpich, newer) = (backend("mpich5"), image(NEWER, &[]));
    let refused = |image: &Path, options: &str, words: &[&str]| {
        let outcome = run(mpich, &format!("-n 2 {options}"), image).arg("/app").is_refused(words);
        assert_eq!(outcome.errors.lines().count(), 1, "{outcome}");
    };
    refused("/absent".as_ref(), "", &["found no image /absent"]);
    refused(&newer, "", &["no program /app"]);
    refused(&newer, "--engine docker", &["docker cannot run", "a folder"]);
    refused(&newer, "--bind /absent", &["--bind /absent", "does not exist"]);
    refused(changed(&newer, &contained(), "rm $L/libc.so.6").path(), "", &["no glibc"]);
    refused(
        changed(&newer, &contained(), "rm $L/libm.so.6").path(),
        "",
        &["libm.so.6", "lacks GLIBC_"],
    );
}

/// These engines cannot run here. Each option is held against the engine's manual.
#[test]
fn a_dry_run_shows_each_engines_command_without_the_engine() {
    let (mpich, file) = (backend("mpich5"), tempfile::NamedTempFile::with_suffix(".sif").unwrap());
    let lib = mpich.path("library").canonicalize().unwrap().parent().unwrap().display().to_string();
    let bind = format!("--mount type=bind,source={lib},destination=/.anympi/host{lib},readonly ");
    let shared = "run --rm --interactive --network=host --ipc=host --pid=host ";
    let cases = [
        ("apptainer", file.path(), ["apptainer exec --no-eval ", ".sif /.anympi/bin/anympi rank "]),
        ("podman", "debian:13".as_ref(), [shared, " --userns=keep-id "]),
        (
            "docker",
            "docker://debian:13".as_ref(),
            [shared, " --entrypoint /.anympi/bin/anympi debian:13 rank "],
        ),
    ];
    for (engine, image, parts) in cases {
        let job = run(mpich, &format!("-n 2 --dry-run --engine {engine} --bind /etc:/a,b"), image)
            .arg("/app");
        // The harness needs no PATH, and so no engine is found.
        let outcome = job.env("PATH", "/absent").env("GREETING", "secret").succeeds();
        let [rank, launcher] = Vec::from_iter(outcome.output.lines())[..] else {
            panic!("{outcome}")
        };
        assert!(parts.iter().all(|part| rank.contains(part)) && rank.contains(&bind), "{rank}");
        assert!(
            rank.contains(r#"source=/etc,"destination=/a,b""#) && !rank.contains("secret"),
            "{rank}"
        );
        assert_eq!(rank.contains("--env GREETING "), engine != "apptainer");
        assert_eq!(launcher.contains(" -pmi-port "), engine == "docker");
        assert!(outcome.errors.contains("left out"), "{outcome}");
    }
}

const FILL: &str = r#"mkdir -p "$0/lib64" "$0/lib/x86_64-linux-gnu" "$0/opt"
    cp -a "$1" "$0/opt/anympi"; cp "$2" "$0/app"; cp /lib64/ld-linux-x86-64.so.2 "$0/lib64"
    cd /lib/x86_64-linux-gnu
    cp libc.so.6 libm.so.6 libdl.so.2 libpthread.so.0 librt.so.1 libutil.so.1 libgcc_s.so.1 libstdc++.so.6 libz.so.1 \
        "$0/lib/x86_64-linux-gnu""#;

#[test]
#[cfg_attr(feature = "pypi-only", ignore = "needs Debian's packages")]
fn an_image_with_anympi_in_it_takes_binds_made_by_hand() {
    for (builder, name) in
        [("openmpi4", "mpich5"), ("mpich4", "openmpi5"), ("standard", "mpich5-abi")]
    {
        let (image, host) = (tempfile::tempdir().unwrap(), backend(name));
        let fill = Job::new("sh").args(["-ec", FILL]).arg(image.path());
        fill.arg(installed(".")).arg(program(builder, "hello.c")).succeeds();
        let (library, prefix) = (host.path("library"), host.path("include").with_file_name(""));
        let inside = format!("/host/lib/{}", library.file_name().unwrap().display());
        let job = host.launcher().args(["bwrap", "--bind"]).arg(image.path()).arg("/");
        let job = job.args(
            "--dev-bind /dev /dev --bind /proc /proc --ro-bind /sys /sys --bind /tmp /tmp"
                .split(' '),
        );
        let job =
            job.arg("--ro-bind").arg(prefix).args(["/host", "--setenv", "ANYMPI_BACKEND", &inside]);
        job.args(["/opt/anympi/bin/anympi", "run", "/app"]).passes_on(host);
    }
}
