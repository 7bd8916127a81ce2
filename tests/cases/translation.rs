//! The C programs, through every front on every backend.

use crate::{BUILDERS, on_each_backend};
use anympi_tests::{Backend, backend, program};

/// Cases that a backend fails natively, with the reason. `the_excuses_hold_natively` is the evidence.
const EXCUSES: &[(&[&str], &str, &str)] = &[
    (&["mpich5-abi"], "invalid_ranks_and_tags_do_not_become_sentinels", "it takes -1 for any tag"),
    (
        &["mpich5", "mpich5-abi"],
        "the_tool_interface_returns_its_own_error_classes",
        "it answers before MPI_T_init_thread",
    ),
    (&["mpich3"], "the_tool_interface_returns_its_own_error_classes", "it ends the job"),
    (
        &["mvapich"],
        "the_tool_interface_speaks_the_callers_constants",
        "it crashes after MPI_T_finalize",
    ),
];

/// Cases that a backend fails natively and passes through us, since the hub replaces its function.
const MENDED: &[(&[&str], &str)] = &[
    (
        &["mpich4", "mpich5", "intel", "mpich5-abi"],
        "isendrecv_completes_among_other_requests_in_every_way",
    ),
    (&["mpich5", "mpich5-abi", "mvapich"], "a_call_still_fails_after_a_handler_has_seen_its_error"),
    (&["openmpi5"], "partitions_do_not_match_ordinary_messages"),
    (&["openmpi5"], "freed_requests_finish_before_a_disconnect"),
    (&["openmpi5"], "a_persistent_collective_outlives_its_operands"),
    (&["mpich4", "mpich5", "mpich5-abi", "mvapich"], "persistent_collectives_are_tested_together"),
    (&["intel"], "persistent_collectives_start_in_any_order"),
    (&["mpich4"], "intercommunicators_have_a_root_and_a_remote_group"),
    (&["mpich4"], "a_window_starts_at_any_address"),
    (&["mpich5-abi"], "arguments_that_only_the_root_gives_may_be_garbage"),
];

pub fn excused(backend: &Backend) -> impl Iterator<Item = &'static str> {
    EXCUSES.iter().filter(|excuse| excuse.0.contains(&backend.name.as_str())).map(|excuse| excuse.1)
}

fn suite_passes(builder: &str) {
    let suite = program(builder, "suite");
    on_each_backend(|backend| {
        let job = backend.run("", &suite);
        let output = job.args(excused(backend).map(|case| format!("-{case}"))).passes_on(backend);
        assert!(output.matches("case ").count() > 35, "{output}");
    });
}

macro_rules! suites {
    ($($test:ident: $builder:literal),*) => {$(
        #[test]
        fn $test() {
            suite_passes($builder);
        }
    )*};
}
suites!(
    suite_built_by_us: "standard",
    suite_built_for_mpich_4: "mpich4",
    suite_built_for_mpich_5: "mpich5",
    suite_built_for_intel_mpi: "intel",
    suite_built_for_open_mpi_4: "openmpi4",
    suite_built_for_open_mpi_5: "openmpi5"
);

#[test]
fn the_excuses_hold_natively() {
    on_each_backend(|backend| {
        let mended = MENDED.iter().filter(|fault| fault.0.contains(&backend.name.as_str()));
        for case in excused(backend).chain(mended.map(|fault| fault.1)) {
            // MVAPICH's crash comes with the next window.
            let next = case
                .contains("speaks")
                .then_some("window_attributes_and_assertions_are_the_callers");
            // Some hang there.
            let job = || backend.launcher().within(4).arg(program(&backend.name, "suite"));
            // After an abort, Hydra now and then loses all that the ranks have printed.
            let mut runs = (0..3).map(|_| job().arg(case).args(next).run_or_hang());
            let outcome = runs.find(|it| !it.output.is_empty()).expect("it prints the case's name");
            let has_failed = outcome.output.contains(case)
                && (outcome.code != Some(0) || !outcome.output.contains("ran on"));
            assert!(has_failed, "{case} needs no excuse: {outcome}");
        }
    });
}

#[test]
fn a_program_built_for_mpich_s_standard_abi_runs_on_ours() {
    let (suite, openmpi) = (program("mpich5-abi", "hello.c"), backend("openmpi4"));
    openmpi.run("", &suite).passes_on(openmpi);
}

fn passes_on_every_front(source: &str, arguments: &[&str]) {
    on_each_backend(|backend| {
        // It crashes after MPI_T_finalize, natively too.
        if (backend.name.as_str(), source) == ("mvapich", "lifecycle.c") {
            return assert_ne!(
                backend.launcher().arg(program("mvapich", source)).run().code,
                Some(0)
            );
        }
        for builder in BUILDERS {
            let job = backend.run("", program(builder, source));
            job.args(arguments).passes_on(backend);
        }
    });
}

#[test]
fn calls_work_before_init_inside_finalize_and_after() {
    passes_on_every_front("lifecycle.c", &[]);
}

#[test]
fn sessions_work_alone() {
    passes_on_every_front("sessions.c", &[]);
}

#[test]
fn sessions_outlast_the_world_model() {
    passes_on_every_front("sessions.c", &["world"]);
}

#[test]
#[cfg_attr(feature = "pypi-only", ignore = "needs Debian's packages")]
fn the_first_session_takes_a_handler_of_the_program_s() {
    passes_on_every_front("sessions.c", &["handler"]);
    passes_on_every_front("sessions.c", &["world", "handler"]);
    let (mpich, sessions) = (backend("mpich4"), program("mpich4", "sessions.c"));
    assert_ne!(mpich.launcher().arg(sessions).arg("handler").run().code, Some(0));
}

#[test]
fn threads_share_every_table() {
    passes_on_every_front("threads.c", &[]);
}
