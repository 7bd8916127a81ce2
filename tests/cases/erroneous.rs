//! Where the backend returns an error natively, so must we. MPICH 4.0 judges what the backend lacks.

use crate::every_call::{self, STRANGER};
use anympi_generator::function::Function;
use anympi_tests::{Backend, backend};
use std::collections::BTreeMap;
use std::sync::OnceLock;

fn outcomes(builder: &str, on: &Backend) -> BTreeMap<String, String> {
    every_call::outcomes(builder, on, &[], |_, _| true)
}

fn native_outcomes(name: &str) -> &'static BTreeMap<String, String> {
    static KNOWN: [OnceLock<BTreeMap<String, String>>; 2] = [const { OnceLock::new() }; 2];
    KNOWN[usize::from(name == "mpich4")].get_or_init(|| outcomes(name, backend(name)))
}

/// `spawning` is a backend of the same family that can start processes.
fn errors_stay_errors(name: &str, other: &str, spawning: &str) {
    let (native, judge_of_fill_ins) = (native_outcomes(name), native_outcomes("mpich4"));
    assert!(native.values().filter(|end| *end == "fails").count() > 1000);
    // A fill-in can tell a freed handle, or one of another kind, only if the backend can.
    let is_undetectable = |wrong: &str| {
        let Some((_, value)) = wrong.split_once('=') else { return false };
        let probes = ["MPI_Comm_rank comm", "MPI_Type_size datatype"];
        probes
            .iter()
            .any(|it| native.get(&format!("{it}={value}")).is_some_and(|end| end != "fails"))
    };
    let mut worse = Vec::new();
    for builder in ["standard", other] {
        let ours = outcomes(builder, backend(name));
        for (case, end) in &ours {
            let (function, wrong) = case.split_once(' ').unwrap_or((case, ""));
            let small_form = case.replacen(function, function.trim_end_matches("_c"), 1);
            let judged = native.get(case).or(native.get(&small_form));
            let judged =
                judged.or(judge_of_fill_ins.get(case).filter(|_| !wrong.ends_with(STRANGER)));
            let is_right = match judged.map(String::as_str) {
                // These get 0 dimensions, which the vendors let pass.
                _ if wrong.is_empty() && case.contains("array") => end == "fails",
                _ if native.get(case).is_none_or(|it| it != "fails") && is_undetectable(wrong) => {
                    true
                }
                Some("fails") => end == "fails",
                Some("succeeds") if wrong.is_empty() => end == "succeeds",
                Some("crashes") => true,
                // The MPICH front sees the kind, so it may do no worse than with the null handle.
                None if builder == "mpich4" && wrong.ends_with(STRANGER) && end == "crashes" => {
                    let (start, cast) = case.split_once("=(").unwrap();
                    let kind = cast.split_once(')').unwrap().0.to_uppercase();
                    ours[&format!("{start}={kind}_NULL")] == *end
                }
                _ => end != "crashes",
            };
            worse.extend(
                (!is_right && !is_excused(builder, case))
                    .then(|| format!("{builder}: {case}: {end}, against {judged:?}")),
            );
        }
        if builder == "standard" {
            let good = ours.iter().filter(|(case, end)| !case.contains(' ') && *end == "succeeds");
            let report = crate::called::report(backend(spawning), good.map(|(case, _)| case));
            worse.extend(report);
        }
    }
    assert!(worse.is_empty(), "{} on {name}:\n{}", worse.len(), worse.join("\n"));
}

/// What is no error in MPI 5.0, or in the front's ABI.
fn is_excused(builder: &str, case: &str) -> bool {
    let (function, wrong) = case.split_once(' ').unwrap_or((case, ""));
    let function = function.trim_end_matches("_c");
    match wrong {
        "status=null" | "array_of_statuses=null" => true,
        _ if function.ends_with("_get_name") => wrong.ends_with("_NULL"),
        _ if function == "MPI_Grequest_start" => builder == "openmpi4" && wrong.contains("_fn="),
        // These are the predefined callbacks, and the handler of files that are not yet open.
        _ if function.to_lowercase().contains("keyval") => wrong.ends_with("_fn=null"),
        "fh=MPI_FILE_NULL" => function == "MPI_File_call_errhandler",
        // No buffer is attached, which the vendors take in opposite ways.
        _ if ["MPI_Bsend", "MPI_Ibsend", "MPI_Buffer_detach"].contains(&function) => {
            wrong.is_empty() || wrong.ends_with("MPI_SUM")
        }
        // MPICH 5 takes this for the default handler.
        "errhandler=MPI_ERRHANDLER_NULL" => {
            function == "MPI_Session_init" || function.ends_with("from_group")
        }
        // All counts are 0 here, and rank 0 gets no result.
        _ if function.ends_with("v_init") => wrong.contains("type="),
        "recvbuf=null" => function == "MPI_Exscan_init",
        "value=null" => function == "MPI_Info_get_string",
        // A buffer may be smaller than one message's overhead, and any window may be asked.
        "" => {
            function.starts_with("MPI_Buffer_attach")
                || function.starts_with("MPI_Win_shared_query")
        }
        _ => false,
    }
}

#[test]
#[cfg_attr(feature = "pypi-only", ignore = "needs Debian's packages")]
fn on_mpich() {
    errors_stay_errors("mpich4", "openmpi4", "mpich5");
}

#[test]
#[cfg_attr(feature = "pypi-only", ignore = "needs Debian's packages")]
fn on_open_mpi() {
    errors_stay_errors("openmpi4", "mpich4", "openmpi4");
}

/// A stub that does not look at the result relies on this.
#[test]
#[cfg_attr(feature = "pypi-only", ignore = "needs Debian's packages")]
fn no_call_returns_a_fatal_error() {
    for name in ["mpich4", "openmpi4", "openmpi5"] {
        let is_wanted = |function: &Function, case: &str| {
            function.is_direct()
                && !function.traits.unhandled
                && function.small.is_none()
                && !case.contains("FREED")
        };
        let mut ends = every_call::outcomes("standard", backend(name), &["-DFATAL"], is_wanted);
        assert!(ends.values().filter(|end| *end == "crashes").count() > 1000);
        ends.retain(|_, end| end == "fails");
        assert!(ends.is_empty(), "on {name}: {:?}", ends.keys());
    }
}
