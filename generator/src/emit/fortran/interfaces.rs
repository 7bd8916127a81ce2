//! The source of the `mpi` and `mpi_f08` modules of the standard ABI.

use super::constants;
use super::rules::{bound, gives_pointer, has_choice, has_ierror, is_choice, params, result_type};
use crate::Spec;
use crate::function::{Direction, Function, Param};
use crate::kind::{Class, camel_case};

#[derive(Clone, Copy, PartialEq)]
enum Style {
    Classic,
    /// The same, with `TYPE(C_PTR)` for an address that is given out.
    WithPointer,
    Modern,
    /// The interface of a callback in `mpi_f08`.
    Callback,
}

/// Each compiler takes the others' directives for comments.
fn any_type(spec: &Spec, name: &str) -> String {
    let directives = spec.fortran.compilers.values().map(|it| it.any_type.replace("{name}", name));
    format!("type(*), dimension(*) :: {name}\n{}", Vec::from_iter(directives).join("\n"))
}

fn declaration(spec: &Spec, function: &Function, param: &Param, style: Style) -> String {
    let (name, is_modern) = (&param.name, matches!(style, Style::Modern | Style::Callback));
    let is_input = param.direction == Direction::In;
    let mut shape = if param.is_array() { "(*)" } else { "" }.to_owned();
    let kind = match param.kind.name.as_str() {
        _ if is_choice(param) && is_modern => {
            let may_last = function.new_request().is_some() || function.traits.lasting;
            let attributes =
                [(is_input && !param.is("pointer"), ", intent(in)"), (may_last, ", asynchronous")];
            let attributes: String = attributes.iter().filter(|it| it.0).map(|it| it.1).collect();
            return format!("type(*), dimension(..){attributes} :: {name}");
        }
        "detached_buffer" if is_modern => "type(c_ptr)".into(),
        kind if is_choice(param)
            || kind == "detached_buffer"
            || name.starts_with("logical_") && kind == "pointer" =>
        {
            return any_type(spec, name);
        }
        kind if param.kind.class == Class::Callback => {
            return if is_modern {
                format!("procedure({kind}) :: {name}")
            } else {
                format!("external :: {name}")
            };
        }
        "pointer" if gives_pointer(param) && style != Style::Classic => "type(c_ptr)".into(),
        "pointer" if style == Style::Callback && name != "extra_state" => {
            return format!("type(c_ptr), value :: {name}");
        }
        "pointer" | "attribute" if function.traits.narrow => "integer".into(),
        "pointer" | "attribute" | "aint" | "offset" | "large" | "view_displacement" => {
            "integer(8)".into()
        }
        "logical" => "logical".into(),
        kind @ ("string" | "text" | "arguments" | "argument_lists") => {
            shape = match kind {
                "arguments" => "(*)",
                "argument_lists" => "(count,*)",
                _ => "",
            }
            .into();
            "character(len=*)".into()
        }
        "status" | "callers_status" if is_modern || name == "f08_status" => {
            "type(MPI_Status)".into()
        }
        "status" | "callers_status" => {
            shape = format!("(MPI_STATUS_SIZE{})", if param.is_array() { ",*" } else { "" });
            "integer".into()
        }
        kind @ ("ranges" | "weights") => {
            shape = if kind == "ranges" { "(3,*)" } else { "(*)" }.into();
            "integer".into()
        }
        _ if is_modern && param.kind.is_handle() => format!("type({})", param.kind.c),
        _ => "integer".into(),
    };
    // An output has no intent, since it may be a sentinel or be left as it was.
    let intent = if is_input && style != Style::Callback { ", intent(in)" } else { "" };
    format!("{kind}{intent} :: {name}{shape}")
}

fn procedure(spec: &Spec, function: &Function, name: &str, style: Style) -> String {
    let mut names: Vec<_> = params(function).map(|param| param.name.as_str()).collect();
    let mut lines: Vec<_> =
        params(function).map(|param| declaration(spec, function, param, style)).collect();
    if has_ierror(function) {
        names.push("ierror");
        lines.push(format!(
            "integer{} :: ierror",
            if style == Style::Modern { ", optional, intent(out)" } else { "" }
        ));
    }
    let is_function = function.returns.is_some() && !function.returns_code();
    let word = if is_function { "function" } else { "subroutine" };
    lines.extend(is_function.then(|| format!("{} :: {name}", result_type(function))));
    let (names, lines) = (names.join(", &\n      "), lines.join("\n    "));
    format!("  {word} {name}({names})\n    import\n    implicit none\n    {lines}\n  end {word}\n")
}

fn classic(spec: &Spec, function: &Function, prefix: &str) -> String {
    let name = format!("{prefix}{}", function.name);
    let own = procedure(spec, function, &name, Style::Classic);
    if !function.params.iter().any(gives_pointer) {
        return format!("interface\n{own}end interface\n");
    }
    let with_pointer = procedure(spec, function, &format!("{name}_cptr"), Style::WithPointer);
    format!("interface {name}\n{own}{with_pointer}end interface\n")
}

fn modern(spec: &Spec, function: &Function, prefix: &str) -> String {
    let mut generic = function.name.as_str();
    if let Some(small) = generic.strip_suffix("_c").and_then(|name| spec.function(name)) {
        let types = |function: &Function| {
            let data = function.params.iter().filter(|param| param.kind.class != Class::Callback);
            data.map(|param| declaration(spec, function, param, Style::Modern)).collect::<Vec<_>>()
        };
        if types(small) != types(function) {
            generic = &small.name;
        } else if function.params.iter().all(|param| param.kind.class != Class::Callback) {
            // An address is as wide as a count, so the usual form serves both.
            return String::new();
        }
    }
    let specific =
        format!("{prefix}{}_f08{}", function.name, if has_choice(function) { "ts" } else { "" });
    format!(
        "interface {prefix}{generic}\n{}end interface\n",
        procedure(spec, function, &specific, Style::Modern)
    )
}

pub fn modules(spec: &Spec) -> String {
    let functions = || bound(spec).filter(|f| !f.traits.removed);
    let twice = || {
        ["", "P"].into_iter().flat_map(|prefix| functions().map(move |function| (function, prefix)))
    };
    let handles = || spec.standard.handles.keys().map(|kind| format!("MPI_{}", camel_case(kind)));
    let for_handles = |template: &str| {
        handles().map(|name| template.replace("HANDLE", &name)).collect::<String>()
    };
    let is_bound = |callback: &&Function| !callback.traits.c_only;
    let callbacks = spec
        .callbacks
        .iter()
        .filter(is_bound)
        .map(|it| procedure(spec, it, &it.name, Style::Callback));
    let predefined =
        constants::callbacks(spec).map(|(name, kind)| format!("procedure({kind}) :: {name}\n"));
    let is_classic = |(function, _): &(&Function, _)| !function.name.ends_with("_c");
    let mut text = String::new();
    // In the template, what stands between two `@EACH@` is repeated for each kind of handle.
    for (position, part) in include_str!("modules.f90.in").split("@EACH@\n").enumerate() {
        text += &if position % 2 == 1 { for_handles(part) } else { part.into() };
    }
    text.replace("@ANY_BUFFER@", &any_type(spec, "buf"))
        .replace("@CLASSIC_CONSTANTS@", &constants::declarations(spec, false).join("\n"))
        .replace("@MODERN_CONSTANTS@", &constants::declarations(spec, true).join("\n"))
        .replace("@CALLBACKS@", &callbacks.collect::<String>())
        .replace("@PREDEFINED_CALLBACKS@", &predefined.collect::<String>())
        .replace(
            "@CLASSIC@",
            &twice().filter(is_classic).map(|it| classic(spec, it.0, it.1)).collect::<String>(),
        )
        .replace("@MODERN@", &twice().map(|it| modern(spec, it.0, it.1)).collect::<String>())
}
