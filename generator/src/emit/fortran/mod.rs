//! The Fortran bindings: what they make of each parameter, and one module for each product.

mod constants;
mod entries;
mod interfaces;
mod symbols;

pub use constants::include_file;
pub use entries::entries;
pub use interfaces::modules;
pub use symbols::exports;

use crate::Spec;
use crate::function::{Direction, Function, Param};
use crate::kind::Class;

/// The functions that have a Fortran binding. Integer handles need no converting there.
fn bound(spec: &Spec) -> impl Iterator<Item = &Function> {
    spec.functions.iter().filter(|function| {
        let is_converter = matches!(function.traits.by.as_deref(), Some("toint" | "fromint"));
        !function.is_tool() && !function.traits.extension && !is_converter
    })
}

/// Fortran has no `argc` and `argv`.
fn is_omitted(function: &Function, param: &Param) -> bool {
    function.param("argc").is_some() && ["argc", "argv"].contains(&param.name.as_str())
}

fn params(function: &Function) -> impl Iterator<Item = &Param> {
    function.params.iter().filter(|param| !is_omitted(function, param))
}

/// `MPI_Pcontrol`, the one variadic function, has none.
fn has_ierror(function: &Function) -> bool {
    function.returns_code() && !function.traits.variadic
}

/// Whether the argument may have any type and rank.
fn is_choice(param: &Param) -> bool {
    ["buffer", "collective_buffer", "attached_buffer"].iter().any(|kind| param.is(kind))
        || (param.is("pointer") && param.name == "base")
}

fn has_choice(function: &Function) -> bool {
    function.params.iter().any(is_choice)
}

fn is_text(param: &Param) -> bool {
    param.kind.class == Class::String
        || ["text", "arguments", "argument_lists"].iter().any(|kind| param.is(kind))
}

/// Whether an address or attribute is a default `INTEGER`, as in MPI-1.
fn is_narrow(function: &Function) -> bool {
    function.traits.vendor
        || function.chapter == "deprecated"
        || ["MPI_Copy_function", "MPI_Delete_function"].contains(&function.name.as_str())
}

/// Whether it gives the program an address, which may be an integer or a `TYPE(C_PTR)`.
fn gives_pointer(param: &Param) -> bool {
    param.is("pointer") && param.direction == Direction::Out && param.name == "baseptr"
}

fn detaches(function: &Function) -> bool {
    function.params.iter().any(|param| param.is("detached_buffer"))
}

/// One function of the hub's that a Fortran program can call.
#[derive(Clone, Copy, PartialEq)]
enum Form {
    /// Buffers come as addresses.
    Plain,
    /// `mpi_f08`'s form, where it differs: buffers come as descriptors, or a detached one is told.
    Modern,
}

/// An entry's position here is its slot, after those of the C functions.
fn slots(spec: &Spec) -> Vec<(&Function, Form)> {
    let modern = bound(spec).filter(|function| has_choice(function) || detaches(function));
    let plain = bound(spec).map(|function| (function, Form::Plain));
    plain.chain(modern.map(|function| (function, Form::Modern))).collect()
}
