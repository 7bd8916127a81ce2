//! What Fortran makes of each function and parameter.

use crate::Spec;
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

/// One function of the hub's that a Fortran program can call.
#[derive(Clone, Copy, PartialEq)]
pub enum Form {
    /// Buffers come as addresses.
    Plain,
    /// `mpi_f08`'s form, where it differs: buffers come as descriptors, or a detached one is told.
    Modern,
}

/// An entry's position here is its slot, after those of the C functions.
pub fn slots(spec: &Spec) -> Vec<(&Function, Form)> {
    let modern = bound(spec).filter(|function| has_choice(function) || detaches(function));
    let plain = bound(spec).map(|function| (function, Form::Plain));
    plain.chain(modern.map(|function| (function, Form::Modern))).collect()
}

pub fn result_type(function: &Function) -> &'static str {
    let is_double = function.returns.as_ref().is_some_and(|kind| kind.c == "double");
    if is_double { "double precision" } else { "integer(8)" }
}
