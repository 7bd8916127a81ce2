//! What Fortran makes of each function and parameter.

use crate::Spec;
use crate::abi::Abi;
use crate::fortran::Library;
use crate::function::{Direction, Function, Param};
use crate::kind::Class;

/// The functions that have a Fortran binding.
pub fn bound(spec: &Spec) -> impl Iterator<Item = &Function> {
    spec.functions.iter().filter(|it| !it.is_tool() && !it.traits.extension && !it.traits.c_only)
}

/// Fortran has no `argc` and `argv`.
pub fn is_omitted(function: &Function, param: &Param) -> bool {
    function.param("argc").is_some() && ["argc", "argv"].contains(&param.name.as_str())
}

pub fn params(function: &Function) -> impl Iterator<Item = &Param> {
    function.params.iter().filter(|param| !is_omitted(function, param))
}

/// `MPI_Pcontrol`, the one variadic function, has none.
pub fn has_ierror(function: &Function) -> bool {
    function.returns_code() && !function.traits.variadic
}

/// Whether the argument may have any type and rank.
pub fn is_choice(param: &Param) -> bool {
    ["buffer", "collective_buffer", "attached_buffer"].iter().any(|kind| param.is(kind))
        || (param.is("pointer") && param.name == "base")
}

pub fn has_choice(function: &Function) -> bool {
    function.params.iter().any(is_choice)
}

pub fn is_text(param: &Param) -> bool {
    param.kind.class == Class::String
        || ["text", "arguments", "argument_lists"].iter().any(|kind| param.is(kind))
}

/// Whether it gives the program an address, which may be an integer or a `TYPE(C_PTR)`.
pub fn gives_pointer(param: &Param) -> bool {
    param.is("pointer") && param.direction == Direction::Out && param.name == "baseptr"
}

pub fn detaches(function: &Function) -> bool {
    function.params.iter().any(|param| param.is("detached_buffer"))
}

pub fn abi_of<'a>(spec: &'a Spec, library: &Library) -> &'a Abi {
    spec.abi(&library.abi).expect("a Fortran library names an ABI of the spec")
}

/// What serves a program with wide integers. A datatype from a large-count constructor could not be decoded.
pub fn wide_form<'a>(spec: &'a Spec, function: &'a Function) -> Option<&'a Function> {
    let is_alike =
        |large: &&Function| !large.gives_datatype() && large.params.len() == function.params.len();
    let large = spec.function(&format!("{}_c", function.name)).filter(is_alike);
    function
        .params
        .iter()
        .all(|param| param.name != "f08_status")
        .then_some(large.unwrap_or(function))
}

pub fn result_type(function: &Function) -> &'static str {
    let is_double = function.returns.as_ref().is_some_and(|kind| kind.c == "double");
    if is_double { "double precision" } else { "integer(8)" }
}
