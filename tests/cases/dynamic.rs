//! Processes that are spawned, and jobs that connect.

use crate::BUILDERS;
use anympi_tests::{Backend, Job, backend, installed, program};

/// Debian's MPICH cannot spawn or open a port.
const ABLE: [&str; 3] = ["mpich5", "openmpi4", "openmpi5"];

/// Over UCX, MPICH's port names are too long for its own buffer.
pub fn with_ports(job: Job) -> Job {
    job.env("MPIR_CVAR_CH4_NETMOD", "ofi").env("FI_PROVIDER", "tcp")
}

/// The launcher knows nothing of the front or the setting, so it cannot pass them on.
fn under_launcher(builder: &str, backend: &Backend) -> Job {
    let job = backend.launcher().args(["env", "ANYMPI_EXTENTS=markers"]);
    job.arg(installed("bin/anympi")).arg("run").arg(program(builder, "dynamic.c"))
}

#[test]
fn spawned_processes_get_their_parent_s_front_and_settings() {
    for backend in ABLE.map(backend) {
        for builder in BUILDERS {
            under_launcher(builder, backend).arg("spawn").passes_on(backend);
        }
        let job = backend.run("", program("mpich4", "dynamic.c"));
        job.arg("spawn").passes_on(backend);
        // With no setting, the spawn goes to the backend as it is.
        backend.launcher().arg(program("standard", "dynamic.c")).arg("spawn").passes_on(backend);
    }
}

#[test]
fn a_spawned_process_s_own_child_is_a_world_of_one() {
    let child = format!("'{}' nothing >&2", program("standard", "process.c").display());
    for backend in ABLE.map(backend) {
        let outcome = under_launcher("standard", backend).args(["spawn", &child]).succeeds();
        assert_eq!(outcome.errors.matches("ran on 1 ranks").count(), 3, "{outcome}");
    }
}

#[test]
fn ports_names_and_sockets_connect_processes() {
    for backend in ABLE.map(backend) {
        for builder in BUILDERS {
            with_ports(under_launcher(builder, backend)).arg("connect").passes_on(backend);
        }
    }
}
