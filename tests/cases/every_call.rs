//! A program that calls every function of the spec, as it should be and with one wrong argument at a time.

use crate::headers::{spec, words_of_header};
use anympi_generator::Spec;
use anympi_generator::function::{Direction, Function, Param};
use anympi_generator::kind::Class;
use anympi_tests::{Backend, Job, anympi, backend, compile, root, target};
use std::collections::BTreeMap;
use std::fmt::Write;

/// These end the job or start processes, and so have tests of their own.
const ELSEWHERE: [&str; 5] =
    ["MPI_Abort", "MPI_Finalize", "MPI_Init", "MPI_Init_thread", "MPI_Comm_spawn"];

/// A handle of the wrong kind for nearly every parameter.
pub const STRANGER: &str = "(intptr_t)MPI_MESSAGE_NO_PROC";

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

/// `manner` has the definitions for `erroneous.h`. `is_wanted` chooses among the functions and their cases.
pub fn outcomes(
    builder: &str,
    on: &Backend,
    manner: &[&str],
    is_wanted: fn(&Function, &str) -> bool,
) -> BTreeMap<String, String> {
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
    let wanted = |function| {
        cases(&spec, function, has_kinds).into_iter().filter(move |it| is_wanted(function, &it.0))
    };
    for (number, (name, call)) in functions.iter().flat_map(wanted).enumerate() {
        writeln!(code, "static int case{number}(void) {{ return {call}; }}").unwrap();
        writeln!(main, "attempt(\"{name}\", case{number});").unwrap();
    }
    let name = format!("calls{}-{}", manner.concat(), on.name);
    std::fs::create_dir_all(target().join("programs")).unwrap();
    let source = target().join(format!("programs/{name}-{builder}.c"));
    std::fs::write(
        &source,
        format!("{code}int main(void) {{ prepare();\n{main}report(WORLD); _exit(0); }}"),
    )
    .unwrap();
    let program = compile(
        builder,
        source.to_str().unwrap(),
        &name,
        &[&["-O0", "-w", "-Wno-error"], manner].concat(),
    );
    let job = if builder == on.name {
        Job::new(program)
    } else {
        anympi("run --mpi").arg(on.path("library")).arg(program)
    };
    let output = job.for_mpi().env("OMPI_MCA_ess_singleton_isolated", "1").within(600).run().output;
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
