//! Our `mpiexec` and `anympi run -n`, on each real launcher.

use crate::on_each_backend;
use anympi_tests::{Backend, Job, after_env, anympi, backend, installed, program};

fn mpiexec(backend: &Backend, options: &str) -> Job {
    // The tests' own variables would let Open MPI oversubscribe without being told.
    let unset =
        ["-u", "OMPI_MCA_rmaps_base_oversubscribe", "-u", "PRTE_MCA_rmaps_default_mapping_policy"];
    let job = Job::new("env").args(unset).arg(installed("lib/anympi/bin/mpiexec"));
    job.args(options.split_whitespace()).env("ANYMPI_BACKEND", backend.path("library")).for_mpi()
}

/// What each rank prints for `text`, in the order of the ranks.
fn told(job: Job, text: &str) -> Vec<String> {
    let outcome = job.args(["sh", "-c", &format!("echo \"$PMI_RANK {text}\"")]).succeeds();
    assert_eq!(outcome.errors, "", "{outcome}");
    let mut lines = Vec::from_iter(outcome.output.lines());
    lines.sort();
    lines.iter().map(|line| line.split_once(' ').unwrap().1.into()).collect()
}

#[test]
fn a_job_script_of_either_vendor_runs_on_each() {
    on_each_backend(|backend| {
        for (vendor, builder) in [("mpich", "mpich4"), ("openmpi", "openmpi4")] {
            let script = anympi_tests::root().join(format!("examples/job-for-{vendor}.sh"));
            let job = anympi("run --mpi").arg(backend.path("library")).arg(script);
            let outcome = job.arg(program(builder, "hello.c")).for_mpi().succeeds();
            let has = |rank: &str, text: &str| {
                let labelled = outcome.output.lines().filter_map(|line| line.split_once(']'));
                labelled
                    .into_iter()
                    .any(|(label, line)| label.ends_with(rank) && line.contains(text))
            };
            assert!(has("0", "local rank 0 ") && has("1", "local rank 1 "), "{outcome}");
            assert!(has("0", "ran on 2 ranks") && has("0", backend.fact("release")), "{outcome}");
            let skips = vendor == "openmpi" && backend.fact("family") != "openmpi";
            assert_eq!(outcome.errors.contains("anympi: skipped --mca pml ob1"), skips);
            assert_eq!(outcome.errors.lines().count(), usize::from(skips), "{outcome}");
        }
    });
}

#[test]
fn ranks_have_both_families_variables_and_may_outnumber_the_cores() {
    let ranks = std::thread::available_parallelism().unwrap().get() + 1;
    let names = "$OMPI_COMM_WORLD_RANK=$PMI_RANK $OMPI_COMM_WORLD_LOCAL_RANK=$MPI_LOCALRANKID \
        $OMPI_COMM_WORLD_SIZE $PMI_SIZE $OMPI_COMM_WORLD_LOCAL_SIZE $MPI_LOCALNRANKS";
    on_each_backend(|backend| {
        let lines = told(mpiexec(backend, &format!("-np {ranks}")), names);
        for column in 0..2 {
            let mut found =
                Vec::from_iter(lines.iter().map(|it| it.split(' ').nth(column).unwrap()));
            found.sort_by_key(|it| (it.len(), *it));
            assert_eq!(found, Vec::from_iter((0..ranks).map(|rank| format!("{rank}={rank}"))));
        }
        assert!(
            lines.iter().all(|line| line.ends_with(&format!(" {ranks}").repeat(4))),
            "{lines:?}"
        );
        let under_its_own = backend.launcher().arg(installed("bin/anympi")).arg("run");
        // As if the other family's launcher had started this one.
        let stale =
            if backend.fact("family") == "openmpi" { "PMI_RANK" } else { "OMPI_COMM_WORLD_RANK" };
        assert_eq!(
            told(under_its_own.env(stale, "7"), "$OMPI_COMM_WORLD_RANK $PMI_SIZE"),
            ["0 2", "1 2"]
        );
    });
}

#[test]
fn a_job_that_a_rank_starts_has_variables_of_its_own() {
    for pair in [["mpich5", "openmpi5"], ["openmpi5", "mpich5"]] {
        let [outer, inner] = pair.map(backend);
        let job = mpiexec(outer, "-n 1").arg(inner.path("mpiexec")).args(["-n", "2"]);
        let job =
            job.arg(installed("bin/anympi")).args(["run", "--mpi"]).arg(inner.path("library"));
        assert_eq!(
            told(job, "$OMPI_COMM_WORLD_RANK $PMI_SIZE $OMPI_COMM_WORLD_SIZE"),
            ["0 2 2", "1 2 2"]
        );
    }
}

#[test]
fn ranks_are_bound_as_asked() {
    let cpus = "$(grep Cpus_allowed_list /proc/self/status)";
    let all = Job::new("sh").args(["-c", &format!("echo \"{cpus}\"")]).succeeds().output;
    on_each_backend(|backend| {
        assert_eq!(told(mpiexec(backend, "-n 2 --bind-to none"), cpus), [all.trim(); 2]);
        for options in ["-n 2 -bind-to core", "-n 2 --map-by slot:PE=1"] {
            let bound = told(mpiexec(backend, options), cpus);
            assert!(bound.len() == 2 && bound[0] != bound[1], "{options}: {bound:?}");
        }
    });
}

#[test]
fn host_files_of_both_vendors_give_the_count() {
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("my hosts");
    let texts = [
        ("-f", "# mine\r\n\r\nlocalhost slots=3 max_slots=4  # big\r\n"),
        ("--hostfile", "\u{feff}localhost:2\n  localhost"),
    ];
    for (option, text) in texts {
        std::fs::write(&file, text).unwrap();
        on_each_backend(|backend| {
            assert_eq!(told(mpiexec(backend, option).arg(&file), "$PMI_SIZE"), ["3"; 3]);
        });
    }
    std::fs::write(&file, "localhost\n\nlocalhost slots=many\n").unwrap();
    mpiexec(backend("mpich5"), "-f")
        .arg(&file)
        .arg("true")
        .is_refused(&["my hosts", "line 3", "many"]);
}

#[test]
fn each_of_several_programs_has_its_folder_variables_and_words() {
    let odd = "a 'b\" $(c) ;:,=*";
    on_each_backend(|backend| {
        let script = r#"echo "$PMI_RANK $ALL|$OWN|${PWD%/.tmp*}|$0|$1""#;
        let job = mpiexec(backend, "-x").arg(format!("ALL={odd}"));
        let job = job.args([
            "-n", "1", "-env", "OWN", ":", "-wdir", "/usr", "sh", "-c", script, odd, "--mca",
        ]);
        let job = job.args([":", "-np", "1", "--wd", "/etc", "--", "sh", "-c", script, ":", ""]);
        let output = job.succeeds().output;
        let mut lines = Vec::from_iter(output.lines());
        lines.sort();
        assert_eq!(lines, [format!("0 {odd}|:|/usr|{odd}|--mca"), format!("1 {odd}||/etc|:|")]);

        let job =
            anympi("run -n 1 --mpi").arg(backend.path("library")).arg(program("mpich4", "hello.c"));
        job.args([":", "-n", "1"]).arg(program("openmpi4", "hello.c")).for_mpi().passes_on(backend);
    });
}

#[test]
fn a_time_limit_ends_the_job() {
    for name in ["mpich5", "intel", "openmpi5"] {
        let job = mpiexec(backend(name), "--timeout 1 -n 2 sleep 100").within(30);
        assert_ne!(job.run().code, Some(0));
    }
}

#[test]
fn a_dry_run_prints_the_command_that_does_the_job() {
    for name in ["mpich5", "intel", "openmpi4"] {
        let (backend, process) = (backend(name), program("mpich4", "process.c"));
        let job = mpiexec(backend, "--dry-run -ppn 2 --bind-to core").arg(process);
        let line = job.args(["echo", "a b", "$(false)"]).succeeds().output;
        assert!(line.contains(backend.fact("mpiexec")) && !line.contains("ran on"), "{line}");
        let echoed =
            Job::new("sh").args(["-c", &line]).input("typed\n").for_mpi().passes_on(backend);
        assert_eq!(echoed, "[a b][$(false)]typed\n");
    }
}

/// `scripts/clusters.sh` runs a real one.
#[test]
fn a_backend_without_a_launcher_gets_the_schedulers() {
    let (folder, mpich) = (tempfile::tempdir().unwrap(), backend("mpich5"));
    let library = folder.path().join("lib/libmpi.so.12");
    std::fs::create_dir(folder.path().join("lib")).unwrap();
    std::fs::copy(mpich.path("library"), &library).unwrap();
    let job = || {
        anympi("run --dry-run -np 4 -N 2 --mpi")
            .arg(&library)
            .arg("/bin/true")
            .env("PATH", folder.path())
    };
    job().is_refused(&["found no mpiexec beside"]);
    for name in ["srun", "flux"] {
        std::fs::copy("/bin/false", folder.path().join(name)).unwrap();
    }
    let in_slurm = job().env("SLURM_JOB_ID", "1").succeeds().output;
    assert!(
        in_slurm.contains("/srun ")
            && in_slurm.contains(" --mpi=pmi2 --ntasks=4 --ntasks-per-node=2 "),
        "{in_slurm}"
    );
    let in_flux = job().env("SLURM_JOB_ID", "1").env("FLUX_URI", "local://").succeeds().output;
    assert!(in_flux.contains("/flux run --ntasks=4 --nodes=2 "), "{in_flux}");
}

#[test]
fn env_puts_mpiexec_first_and_leaves_the_compilers() {
    let backend = backend("mpich5");
    let path = format!("{}:/usr/bin:/bin", backend.path("mpiexec").parent().unwrap().display());
    let job = after_env("").args(["sh", "-c", r#"command -v mpicc; mpirun --np 2 "$0""#]);
    let job = job.arg(program("openmpi4", "hello.c")).env("PATH", path).for_mpi();
    assert_eq!(job.passes_on(backend).trim(), backend.fact("mpicc"));
}

#[test]
fn what_cannot_be_honoured_is_refused_before_any_rank_starts() {
    let cases = [
        ("mpich5", "-n 2 --rankfile ranks true", &["--rankfile", "cannot honour"][..]),
        ("openmpi5", "-n 2 -bind-to user:0,1 true", &["user:0,1", "cannot honour"]),
        ("mpich5", "-n two true", &["-n two", "positive whole number"]),
        ("mpich5", "-n 2 --bind-too core true", &["--bind-too", "--launcher-option"]),
        ("mpich5", "-n 2 -f absent true", &["cannot read absent"]),
        ("mpich5", "-n 1 true : -n 1 ./absent", &["no program ./absent"]),
        ("mpich5", "-n 2 -wdir /absent true", &["folder /absent"]),
        ("mpich5", "-n 2", &["no program is given"]),
    ];
    for (name, options, words) in cases {
        mpiexec(backend(name), options).is_refused(words);
    }
    anympi("run --bind-to core true").is_refused(&["need -n"]);
}
