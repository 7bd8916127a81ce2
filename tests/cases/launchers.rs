//! A job whose processes would each be a world of one is stopped, and no other is. Slurm and Flux are
//! played by a shell with their names and variables. `scripts/clusters.sh` has the real Slurm.

use crate::bad_input::mock;
use anympi_tests::{Backend, Job, anympi, backend, program};

const STEP: &str =
    "SLURM_JOBID=7 SLURM_NODELIST=here SLURM_STEP_ID=0 SLURM_STEP_NUM_TASKS=2 SLURM_PROCID=0";
const FLUX: &str = "FLUX_JOB_ID=f7 FLUX_JOB_SIZE=1";

fn families() -> [&'static Backend; 2] {
    ["mpich5", "openmpi4"].map(backend)
}

fn mock_over(kind: &str, real: &Backend) -> std::path::PathBuf {
    mock(kind, &crate::cray::linking(&real.path("library")).each_ref().map(String::as_str))
}

/// `job` runs `script`, in which `$APP` is a program on `backend`.
fn with_app(job: Job, script: &str, backend: &Backend) -> Job {
    let job = job.args(["bash", "-c", script]).env("APP", program("standard", "hello.c"));
    job.env("ANYMPI_BACKEND", backend.path("library")).for_mpi()
}

fn shell(script: &str, backend: &Backend) -> Job {
    with_app(Job::new("env"), script, backend)
}

/// A script in which a process with this program's name and this title starts `task`.
fn daemon(name: &str, title: &str, task: &str) -> String {
    format!("mkdir $$; cp /bin/bash $$/{name}; exec -a '{title}' $$/{name} -c '{task}; exit $?'")
}

#[track_caller]
fn runs_alone(job: Job, times: usize, backend: &Backend) -> String {
    let outcome = job.succeeds();
    let is_alone =
        |line: &&str| line.starts_with("ran on 1 ranks") && line.contains(backend.fact("release"));
    assert_eq!(outcome.output.lines().filter(is_alone).count(), times, "{outcome}");
    outcome.output
}

#[test]
fn a_process_that_has_only_inherited_a_step_s_variables_runs() {
    let pmix = "PMIX_RANK=0 PMIX_NAMESPACE=slurm.pmix.7.0";
    let scripts = [
        format!("{STEP} SLURM_PTY_PORT=1 $APP"),
        format!("{STEP} ENVIRONMENT=BATCH $APP"),
        format!("export {STEP} {pmix}; {}", daemon("slurmstepd", "slurmstepd: [8.batch]", "$APP")),
        format!(
            "export {STEP} SLURM_PTY_PORT=1 PMI_FD=99 PMI_SIZE=2 PMI_RANK=0; {}",
            daemon("slurmstepd", "slurmstepd: [7.0]", "echo \\$APP | bash -s")
        ),
    ];
    for backend in families() {
        scripts.iter().for_each(|script| drop(runs_alone(shell(script, backend), 1, backend)));
    }
}

#[test]
fn the_tasks_of_a_step_are_stopped_whatever_else_is_set() {
    let step = |task| daemon("slurmstepd", "slurmstepd: [7.0]", task);
    let scripts = [
        format!("{STEP} $APP"),
        format!("{STEP} OMPI_COMM_WORLD_SIZE=1 $APP"),
        format!("export {STEP} ENVIRONMENT=BATCH; {}", step("$APP")),
        format!("{STEP} SLURM_PTY_PORT=1 SLURM_PROCID=1 $APP"),
        format!("{STEP} SLURM_PTY_PORT=1 SLURM_TASK_PID=$$ exec $APP"),
    ];
    for (backend, advice) in families().into_iter().zip(["srun --mpi=pmi2", "srun --mpi=pmix"]) {
        for script in &scripts {
            shell(script, backend).is_refused(&[
                "wrong launcher",
                advice,
                "ANYMPI_ALLOW_SINGLETONS=1",
            ]);
        }
    }
}

#[test]
fn a_launcher_of_another_name_keeps_its_job_inside_a_batch_script() {
    let (mpich, hydra) = (backend("mpich5"), backend("mpich5").path("mpiexec"));
    let gforker = hydra.with_file_name("mpiexec.gforker").display().to_string();
    let batch =
        daemon("slurmstepd", "slurmstepd: [8.batch]", "bash -c \"./own -n 2 \\$APP; exit \\$?\"");
    shell(&format!("cp '{gforker}' own; export {STEP}; {batch}"), mpich).passes_on(mpich);
}

#[test]
fn mpich_on_slurm_s_own_pmi_library_runs_under_pmix() {
    let mpich = backend("mpich4");
    let library = mock_over("SLURM_PMI", mpich);
    let task = daemon("slurmstepd", "slurmstepd: [7.0]", "$APP");
    let script =
        format!("export {STEP} PMIX_RANK=$PMI_RANK HYDRAS_FD=$PMI_FD; unset PMI_FD; {task}");
    let job = || with_app(mpich.launcher(), &script, backend("mpich5"));
    let outcome = job().env("ANYMPI_BACKEND", library).succeeds();
    assert!(outcome.output.starts_with("ran on 2 ranks"), "{outcome}");
    job().is_refused(&["wrong launcher", "cannot join"]);
}

#[test]
fn flux_counts_and_not_the_hydra_that_started_it() {
    let (hydra, openmpi) = (backend("mpich5"), backend("openmpi5"));
    let scripts = [
        format!("export {FLUX} PMI_SIZE=1; {}", daemon("flux-shell", "flux-shell", "$APP")),
        format!("{FLUX} PMI_SIZE=1 $APP"),
        format!(
            "unset PMI_SIZE PMI_RANK PMI_FD; {}",
            daemon("flux-broker", "flux-broker-0", "$APP")
        ),
    ];
    for script in scripts {
        runs_alone(with_app(hydra.launcher(), &script, openmpi), 2, openmpi);
    }
    let lost = "FLUX_JOB_ID=f7 FLUX_JOB_SIZE=2 $APP";
    shell(lost, hydra).is_refused(&["wrong launcher", "Flux", "world of 1"]);
}

#[test]
fn a_job_of_one_runs_on_any_backend() {
    for (backend, other) in families().into_iter().zip(families().into_iter().rev()) {
        runs_alone(shell("OMPI_COMM_WORLD_SIZE=1 $APP", backend), 1, backend);
        with_app(backend.launcher(), "OMPI_COMM_WORLD_SIZE=1 $APP", backend).passes_on(backend);
        let one = Job::new(other.path("mpiexec")).args(["-n", "1"]);
        runs_alone(with_app(one, "$APP", backend), 1, backend);
    }
    let mpich = backend("mpich5");
    let on_path =
        format!("unset ANYMPI_BACKEND; PATH={}", mpich.path("mpiexec").parent().unwrap().display());
    runs_alone(shell(&format!("{on_path} OMPI_COMM_WORLD_SIZE=1 $APP"), mpich), 1, mpich);
}

#[test]
fn variables_that_anympi_has_made_up_do_not_count() {
    let mpich = backend("mpich5");
    runs_alone(
        shell("OMPI_COMM_WORLD_SIZE=2 ANYMPI_RANK_ALIASES=X,OMPI_COMM_WORLD_SIZE $APP", mpich),
        1,
        mpich,
    );
    shell("OMPI_COMM_WORLD_SIZE=2 $APP", mpich).is_refused(&["wrong launcher"]);
}

#[test]
fn a_task_farm_may_be_asked_for() {
    let process = program("standard", "process.c");
    for (backend, other) in families().into_iter().zip(families().into_iter().rev()) {
        let farm = |launcher: &Backend, value| {
            let job = launcher.launcher().arg(&process).env("ANYMPI_ALLOW_SINGLETONS", value);
            let job = job.args(["system", "echo task $PMI_RANK$OMPI_COMM_WORLD_RANK"]);
            job.env("ANYMPI_BACKEND", backend.path("library"))
        };
        let output = runs_alone(farm(other, "1"), 2, backend);
        assert!(output.contains("task 0") && output.contains("task 1"), "{output}");
        farm(backend, " Yes").passes_on(backend);
        farm(other, "0").is_refused(&["wrong launcher"]);
        farm(backend, "perhaps").is_refused(&["ANYMPI_ALLOW_SINGLETONS", "perhaps"]);
    }
}

#[test]
fn an_mpich_that_ignores_its_own_launcher_gets_advice_that_works() {
    let (mpich, hello) = (backend("mpich4"), program("mpich4", "hello.c"));
    let library = mock_over("PMIX_ONLY", mpich);
    let job = mpich.launcher().arg(program("standard", "hello.c")).env("ANYMPI_BACKEND", library);
    let said = job.is_refused(&["world of 1", "Open MPI's mpiexec", "srun --mpi=pmix"]).errors;
    let command = said.split_once("as in: anympi ").unwrap().1.split_once(" PROGRAM").unwrap().0;
    let openmpi = backend("openmpi4");
    let path = format!("{}:/usr/bin:/bin", openmpi.path("mpiexec").parent().unwrap().display());
    anympi(command).arg(hello).env("PATH", path).for_mpi().passes_on(openmpi);
}
