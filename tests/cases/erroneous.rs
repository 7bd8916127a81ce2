//! Every function, called as it should be and with one wrong argument at a time. Where the backend
//! returns an error natively, so must we. MPICH 4.0 judges what the backend lacks.

use crate::headers::{spec, words_of_header};
use anympi_generator::Spec;
use anympi_generator::function::{Direction, Function, Param};
use anympi_generator::kind::Class;
use anympi_tests::{Backend, Job, anympi, backend, compile, root, target};
use std::collections::BTreeMap;
use std::fmt::Write;
use std::sync::OnceLock;

/// These end the job or start processes, and so have tests of their own.
const ELSEWHERE: [&str; 5] =
    ["MPI_Abort", "MPI_Finalize", "MPI_Init", "MPI_Init_thread", "MPI_Comm_spawn"];

/// A handle of the wrong kind for nearly every parameter.
const STRANGER: &str = "(intptr_t)MPI_MESSAGE_NO_PROC";

fn object(param: &Param) -> String {
    param.kind.rust.to_lowercase()
}

fn valid(spec: &Spec, function: &Function, param: &Param, position: usize) -> String {
    let is_given = param.direction != Direction::Out;
    let constants = spec.standard.constants.get(&param.kind.name).filter(|_| param.is_by_value());
    let is_address = param.is("ranges") || param.kind.name.ends_with("buffer");
    match param.kind.name.as_str() {
        "datatype" if param.is_array() && is_given => "(MPI_Datatype[]){MPI_INT, MPI_INT}".into(),
        _ if param.kind.is_handle() && is_given => {
            format!("{}{}", if param.is_by_value() { "" } else { "&" }, object(param))
        }
        "string" | "text" if is_given => "\"native\"".into(),
        _ if param.kind.class == Class::Callback => "(void *)callback".into(),
        _ if !param.is_by_value() || param.kind.c.ends_with('*') || is_address => {
            format!("(void *)zeros[{position}]")
        }
        "int" | "large"
            if param.name.contains("count")
                || param.name.contains("size")
                || param.name == "partitions" =>
        {
            "1".into()
        }
        "keyval" => "MPI_TAG_UB".into(),
        // MPICH 4.0 refuses this for partitioned calls.
        "rank" if ["dest", "source"].contains(&param.name.as_str()) && !function.traits.lasting => {
            "MPI_PROC_NULL".into()
        }
        "rank" | "tag" => "0".into(),
        _ => constants.and_then(|table| table.keys().next()).map_or("0".into(), String::clone),
    }
}

/// A handle of MPICH's tells its kind. Open MPI would read any object as a group, with any outcome.
fn wrong(param: &Param, has_kinds: bool) -> Vec<String> {
    let null_handle = format!("MPI_{}_NULL", object(param).to_uppercase());
    let values: &[&str] = match param.kind.name.as_str() {
        _ if param.kind.class == Class::Callback => &["null"],
        "collective_buffer" => &["null", "MPI_IN_PLACE"],
        _ if !param.is_by_value() => &["null"],
        "comm" => &[
            &null_handle,
            "(MPI_Comm)(intptr_t)MPI_INT",
            "FREED(MPI_Comm, MPI_Comm_dup(comm, &made), MPI_Comm_free)",
        ],
        "datatype" => &[
            &null_handle,
            "(MPI_Datatype)(intptr_t)MPI_SUM",
            "FREED(MPI_Datatype, MPI_Type_dup(MPI_INT, &made), MPI_Type_free)",
        ],
        _ if param.kind.is_handle() => &[&null_handle],
        "rank" => &["MPI_ANY_SOURCE", "-9", "7"],
        "tag" | "send_tag" => &["MPI_ANY_TAG", "-9"],
        "int" | "large" | "aint" | "offset" => &["-1"],
        _ if param.kind.class == Class::Constant => &["-9"],
        _ => &[],
    };
    let is_marked = param.kind.is_handle() && param.is_by_value() && !param.is("file");
    let of_other_kind = (has_kinds && is_marked).then(|| format!("({}){STRANGER}", param.kind.c));
    values.iter().map(|&value| value.into()).chain(of_other_kind).collect()
}

/// The name of each case, and its call.
fn cases(spec: &Spec, function: &Function, has_kinds: bool) -> Vec<(String, String)> {
    let call = |wrong: Option<(usize, &str)>| {
        let argument = |(position, param)| match wrong {
            Some((at, value)) if at == position => value.into(),
            _ => valid(spec, function, param, position),
        };
        let arguments = Vec::from_iter(function.params.iter().enumerate().map(argument)).join(", ");
        let result = if function.returns_code() { "" } else { ", 0" };
        format!("{}({arguments}){result}", function.name)
    };
    // With a valid communicator or name, these would talk to the launcher or to other processes.
    let talks = ["port_name", "array_of_commands", "fd", "remote_group"]
        .iter()
        .any(|name| function.param(name).is_some());
    let mut all = Vec::from_iter((!talks).then(|| (function.name.clone(), call(None))));
    for (position, param) in function.params.iter().enumerate().filter(|_| function.returns_code())
    {
        let is_safe = param.is("comm") || param.is("string") && function.error_object().is_none();
        let most = if talks { is_safe.into() } else { usize::MAX };
        for value in wrong(param, has_kinds).into_iter().take(most) {
            let name =
                format!("{} {}={}", function.name, param.name, value.split(',').next().unwrap());
            all.push((name, call(Some((position, &value)))));
        }
    }
    all
}

fn outcomes(builder: &str, on: &Backend) -> BTreeMap<String, String> {
    let declared = (builder != "standard").then(|| words_of_header(backend(builder)));
    let (spec, has_kinds) = (spec(), builder == "mpich4" || on.name == "mpich4");
    let mut functions = spec.functions.clone();
    functions
        .retain(|function| !function.traits.vendor && !ELSEWHERE.contains(&function.name.as_str()));
    let is_declared = |it: &Function| {
        declared.as_ref().is_none_or(|words| words.contains(&format!("P{}", it.name)))
    };
    // Open MPI 4 has these as extensions, and we call them.
    let has_twin =
        |it: &Function| builder == on.name && it.is_persistent_collective() && it.small.is_none();
    functions.retain(|function| is_declared(function) || has_twin(function));
    let (mut code, mut main) =
        (format!("#include \"{}/tests/programs/erroneous.h\"\n", root().display()), String::new());
    for function in functions.iter().filter(|function| !is_declared(function)) {
        let (name, twin) = (&function.name, function.name.replace("MPI_", "MPIX_"));
        writeln!(code, "#include <mpi-ext.h>\n#define {name} {twin}").unwrap();
    }
    for (number, (name, call)) in
        functions.iter().flat_map(|function| cases(&spec, function, has_kinds)).enumerate()
    {
        writeln!(code, "static int case{number}(void) {{ return {call}; }}").unwrap();
        writeln!(main, "attempt(\"{name}\", case{number});").unwrap();
    }
    let source = target().join(format!("erroneous-{builder}-{}.c", on.name));
    std::fs::write(
        &source,
        format!("{code}int main(void) {{ prepare();\n{main}report(WORLD); _exit(0); }}"),
    )
    .unwrap();
    let program = compile(
        builder,
        source.to_str().unwrap(),
        &format!("erroneous-{}", on.name),
        &["-O0", "-w", "-Wno-error"],
    );
    let job = if builder == on.name {
        Job::new(program)
    } else {
        anympi("run --mpi").arg(on.path("library")).arg(program)
    };
    let output = job.for_mpi().within(600).run().output;
    let ran = output.lines().last().unwrap_or_default();
    assert!(
        ran.contains(on.fact("release")) && ran.contains("anympi") != (builder == on.name),
        "{builder}: {ran}"
    );
    let pairs = output
        .lines()
        .filter(|line| line.starts_with("MPI_"))
        .filter_map(|line| line.rsplit_once(": "));
    pairs.map(|(name, end)| (name.into(), end.into())).collect()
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
