//! What sets a fill-in apart from the real thing, unless it is done with care. `scripts/fuzz.sh` looks for more.

use crate::{BUILDERS, on_each_backend};
use anympi_tests::{anympi, backend, program};

#[test]
fn sessions_come_and_go_in_any_order() {
    let orders = program("standard", "session_orders.c");
    on_each_backend(|backend| {
        for order in ["sese", "IFse", "seIFse", "IsFese", "sIeF", "sxe", "sexse", "IsdFe", "sedse"]
        {
            backend.run("", &orders).arg(order).passes_on(backend);
        }
    });
    // MPICH 5 starts again by itself most times, but never once the process is exiting.
    for order in ["sexse", "sedse"] {
        let job = backend("mpich5").launcher().arg(program("mpich5", "session_orders.c"));
        assert_ne!(job.arg(order).run().code, Some(0));
    }
}

#[test]
#[cfg_attr(feature = "pypi-only", ignore = "needs Debian's packages")]
fn most_backends_start_only_once() {
    for name in ["mpich4", "openmpi5", "intel"] {
        let job = backend(name).launcher().arg(program(name, "session_orders.c")).arg("IFse");
        assert_ne!(job.within(4).run_or_hang().code, Some(0), "{name}");
    }
}

#[test]
fn file_names_mean_what_they_do_to_the_front_s_vendor() {
    for builder in BUILDERS {
        let names = program(builder, "file_names.c");
        on_each_backend(|backend| drop(backend.run("", &names).passes_on(backend)));
    }
    for vendor in ["mpich5", "openmpi5"].map(backend) {
        vendor.launcher().arg(program(&vendor.name, "file_names.c")).passes_natively_on(vendor);
    }
}

#[test]
fn callbacks_need_no_memory_that_turns_executable() {
    let hardened = program("standard", "hardened.c");
    on_each_backend(|backend| drop(backend.run("", &hardened).passes_on(backend)));
}

/// PyPI's MPICH checks no arguments.
#[test]
fn a_handler_may_throw() {
    for backend in ["mpich4", "openmpi4"].map(backend).into_iter().filter(|it| it.name != "mpich5")
    {
        backend.run("", program("standard", "throwing.cc")).passes_on(backend);
    }
}

#[test]
fn collectives_have_no_ceiling_on_requests_or_displacements() {
    let forms = program("standard", "collective_forms.c");
    on_each_backend(|backend| drop(backend.run("", &forms).passes_on(backend)));
    // Three ranks show an order, but MPICH would spin for minutes.
    let intel = backend("intel");
    let job = anympi("run -n 3 --mpi").arg(intel.path("library")).arg(&forms).for_mpi();
    let outcome = job.env("I_MPI_THREAD_YIELD", "2").env("I_MPI_SPIN_COUNT", "1").succeeds();
    assert!(outcome.output.contains("ran on 3 ranks: Intel"), "{outcome}");
}

#[test]
fn a_rank_without_a_front_is_named_as_the_cause_of_a_wait() {
    let openmpi = backend("openmpi5");
    let job = openmpi.launcher().arg(program("standard", "hello.c")).args([":", "-n", "1"]);
    let outcome = job.arg(program("openmpi5", "hello.c")).within(13).run_or_hang();
    assert!(outcome.errors.contains("every rank of the job must run through anympi"), "{outcome}");
}

/// With more ranks than cores, the first to leave without a word would have the others killed.
#[test]
fn a_kept_backend_takes_leave_of_its_launcher() {
    let (mpich, orders) = (backend("mpich5"), program("standard", "session_orders.c"));
    for order in ["se", "IF", "sxe", "IsdFe"].repeat(2) {
        anympi("run -n 4 --mpi")
            .arg(mpich.path("library"))
            .arg(&orders)
            .arg(order)
            .for_mpi()
            .succeeds();
    }
}
