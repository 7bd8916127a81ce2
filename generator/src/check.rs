//! The rules that an entry must keep beyond its syntax.

use crate::Error;
use crate::abi::Abi;
use crate::function::{Direction, Expression, Fallback, Function, Param, Role, Shape};
use crate::kind::Class;

type Checked = Result<(), String>;

/// The hub's `lengths` functions that give a length, with their numbers of arguments.
const LENGTHS: &[(&str, usize)] = &[
    ("peers", 1),
    ("members", 1),
    ("sources", 1),
    ("destinations", 1),
    ("total", 2),
    ("last", 2),
    ("dimensions", 1),
    ("capacity", 1),
];
/// Those that say whether an argument is significant.
const CONDITIONS: &[(&str, usize)] = &[
    ("at_root", 2),
    ("at_leaf", 2),
    ("is_rank", 2),
    ("takes_part", 1),
    ("contributes", 1),
    ("not_in_place", 1),
    ("has_operand", 1),
];

fn require(holds: bool, problem: impl Into<String>) -> Checked {
    if holds { Ok(()) } else { Err(problem.into()) }
}

pub(crate) struct Context<'a> {
    pub standard: &'a Abi,
    pub functions: &'a [Function],
}

pub(crate) fn entries(spec: &Context, callbacks: &[Function]) -> Result<(), Error> {
    let mut seen = std::collections::HashSet::new();
    for function in callbacks.iter().chain(spec.functions) {
        require(seen.insert(&function.name), "is listed twice")
            .and_then(|()| entry(spec, function))
            .map_err(|problem| Error {
                place: function.place.clone(),
                entry: function.name.clone(),
                problem,
            })?;
    }
    Ok(())
}

fn entry(spec: &Context, function: &Function) -> Checked {
    require(function.name.starts_with("MPI_"), "a name must start with MPI_")?;
    for (position, param) in function.params.iter().enumerate() {
        let is_new = function.params[..position].iter().all(|other| other.name != param.name);
        require(is_new, "is listed twice")
            .and_then(|()| parameter(spec, function, param))
            .map_err(|problem| format!("`{}`: {problem}", param.name))?;
    }
    if function.small.is_some() {
        let widens = function.params.iter().any(|param| param.narrow.is_some());
        require(widens, "is `large`, but has no count, disp or bytes")?;
    }
    traits(spec, function)
}

fn parameter(spec: &Context, function: &Function, param: &Param) -> Checked {
    for name in param.of.iter().chain(&param.filled) {
        refers(function, name)?;
    }
    if let Some(condition) = &param.when {
        expression(function, condition, CONDITIONS)?;
    }
    match &param.shape {
        Shape::Scalar => {}
        Shape::Array(Some(length)) => expression(function, length, LENGTHS)?,
        Shape::Array(None) => require(
            !param.kind.is_translated() && param.narrow.is_none(),
            "an array that is converted needs a length",
        )?,
        Shape::Limited(limit) => {
            require(spec.standard.limits.contains_key(limit), format!("`{limit}` is not a limit"))?
        }
    }
    let fills_statuses = param.kind.class == Class::Status && param.is_array();
    require(param.filled.is_none() || fills_statuses, "only an array of statuses is `filled`")?;
    let is_unconverted =
        param.is_array() && param.direction == Direction::Out && param.when.is_some();
    let may_be = fills_statuses || param.is("error_code");
    require(
        !is_unconverted || may_be,
        "only statuses and error codes are arrays that are filled `if`",
    )?;
    require(!param.optional || param.direction != Direction::In, "only an output is `optional`")
}

fn refers(function: &Function, name: &str) -> Checked {
    require(function.param(name).is_some(), format!("`{name}` is not a parameter"))
}

fn expression(function: &Function, expression: &Expression, known: &[(&str, usize)]) -> Checked {
    match expression {
        Expression::Param(name) => refers(function, name),
        Expression::Call(name, arguments) => {
            let is_known = known.contains(&(name.as_str(), arguments.len()));
            let problem = format!("no `{name}` of {} arguments can stand here", arguments.len());
            require(is_known, problem)?;
            arguments.iter().try_for_each(|argument| refers(function, argument))
        }
    }
}

fn traits(spec: &Context, function: &Function) -> Checked {
    let traits = &function.traits;
    let other = |name: &str| {
        spec.functions
            .iter()
            .find(|it| it.name == name)
            .ok_or_else(|| format!("`{name}` is not a function"))
    };
    let is_local = traits.role == Role::Local;
    require(!is_local || traits.fallback == Fallback::Unsupported, "`local` needs no fallback")?;
    let is_handled = traits.role != Role::Translated || !function.lets_errors_return();
    require(is_handled, "the hub must see a handler, a callback or a new file")?;
    require(!traits.direct || function.is_direct(), "its arguments need the hub")?;
    let is_counted = |param: &Param| param.of.as_deref() == Some("datatype") && !param.is_array();
    let has_count = function.params.iter().any(is_counted);
    require(!traits.piecewise || has_count, "`piecewise` needs a count `of datatype`")?;
    match &traits.fallback {
        Fallback::As(name) => {
            let passes_alike = |(ours, theirs): (&Param, &Param)| {
                ours.direction == theirs.direction && ours.kind.class == theirs.kind.class
            };
            let theirs = &other(name)?.params;
            let alike = theirs.len() == function.params.len()
                && function.params.iter().zip(theirs).all(passes_alike);
            require(alike, format!("{name} has other parameters"))
        }
        Fallback::Repeats(name) => {
            other(name)?.params.iter().try_for_each(|param| refers(function, &param.name))
        }
        Fallback::FillWithout(name) => other(name).map(drop),
        Fallback::Answers(code) => {
            let is_code = spec.standard.constants["error_code"].contains_key(code);
            require(is_code, format!("`{code}` is not an error class"))
        }
        _ => Ok(()),
    }
}
