//! Behaviour follows the front. The oracle is the front's own vendor, run natively.

use crate::{BUILDERS, on_each_backend};
use anympi_tests::{Backend, backend, program};

const TREES: &str = "3000";
const PADDED: &str = "bounds: 0+4 0+4 0+4 0+8 0+72 0+16 0+20 0+17\n";
const MARKERS: &str = "bounds: 0+4 2+1 0+2 0+4 0+60 0+9 4+16 0+24\n";

#[track_caller]
fn assert_same_lines(found: &str, wanted: &str, what: &str) {
    let mut different = found.lines().zip(wanted.lines()).filter(|(one, other)| one != other);
    if let Some((found, wanted)) = different.clone().min_by_key(|pair| pair.0.len()) {
        panic!(
            "{what}: {} lines differ, such as\n{found}\nwanted\n{wanted}",
            different.by_ref().count()
        );
    }
    assert_eq!(found.lines().count(), wanted.lines().count(), "{what}");
}

#[test]
fn the_output_depends_on_the_front_alone() {
    for (builder, bounds) in BUILDERS.into_iter().zip([PADDED, PADDED, MARKERS]) {
        let (program, first) = (program(builder, "behaviour.c"), backend("mpich4"));
        let wanted = first.run("", &program).passes_on(first);
        assert!(wanted.contains(bounds) && !wanted.contains("goes to nothing"), "{wanted}");
        let status_error = if builder == "standard" { 7 } else { 0 };
        assert!(wanted.contains(&format!("after MPI_Waitall: {status_error}\n")), "{wanted}");
        on_each_backend(|backend| {
            let found = backend.run("", &program).passes_on(backend);
            assert_same_lines(&found, &wanted, &format!("{builder} on {}", backend.name));
        });
    }
}

#[test]
fn a_setting_chooses_the_other_rule_for_extents() {
    for (builder, rule, bounds) in
        [("standard", "Markers", MARKERS), ("openmpi4", "padded", PADDED)]
    {
        for backend in ["mpich4", "openmpi4"].map(backend) {
            let job = backend.run("", program(builder, "behaviour.c")).env("ANYMPI_EXTENTS", rule);
            assert!(job.passes_on(backend).contains(bounds));
        }
    }
}

/// Open MPI 5.0 and MPICH 3.4 pack a few trees with overlapping members wrongly, and do just the same natively.
fn without_own_faults(backend: &Backend, found: &str, wanted: &str) -> String {
    let is_only_data = |(found, wanted): &(&str, &str)| {
        found != wanted && found.split(" data ").next() == wanted.split(" data ").next()
    };
    let faults = Vec::from_iter(found.lines().zip(wanted.lines()).filter(is_only_data));
    if faults.is_empty() || faults.len() > 20 {
        return found.into();
    }
    let native = backend
        .launcher()
        .arg(program(&backend.name, "extents.c"))
        .arg(TREES)
        .passes_natively_on(backend);
    let confirmed = faults
        .into_iter()
        .filter(|fault| native.contains(fault.0.rsplit(" size ").next().unwrap()));
    confirmed.fold(found.into(), |text: String, (found, wanted)| text.replace(found, wanted))
}

#[test]
fn random_datatypes_are_as_the_front_s_vendor_makes_them() {
    for (builder, vendor) in BUILDERS.into_iter().zip(["mpich5-abi", "mpich5", "openmpi4"]) {
        let native = backend(vendor).launcher().arg(program(vendor, "extents.c")).arg(TREES);
        let wanted = native.passes_natively_on(backend(vendor));
        assert_eq!(wanted.lines().count().to_string(), TREES);
        on_each_backend(|backend| {
            let job = backend.run("", program(builder, "extents.c"));
            let found = job.arg(TREES).passes_on(backend);
            let found = without_own_faults(backend, &found, &wanted);
            assert_same_lines(&found, &wanted, &format!("{builder} on {}", backend.name));
        });
    }
}

#[test]
fn codes_are_translated_from_the_moment_that_an_error_can_return() {
    for builder in BUILDERS {
        let change = program(builder, "change_over.c");
        for backend in ["mpich5", "openmpi5"].map(backend) {
            for way in ["late", "thread", "callback", "file"] {
                backend.run("", &change).arg(way).passes_on(backend);
            }
        }
        let job = backend("openmpi5")
            .run("", "env")
            .arg("OMPI_MCA_mpi_initial_errhandler=mpi_errors_return");
        job.arg(&change).arg("initial").passes_on(backend("openmpi5"));
    }
}

#[test]
fn a_datatype_that_the_backend_lacks_ends_the_job_with_its_name() {
    let absent = program("standard", "absent_datatype.c");
    for (backend, title) in [("openmpi5", "Open MPI"), ("intel", "Intel MPI")] {
        for function in ["MPI_Send", "MPI_Isend"] {
            let words = [&format!("{function} over {title}"), "the backend has no MPI_LOGICAL16"];
            self::backend(backend).run("", &absent).arg(function).is_refused(&words);
        }
    }
}
