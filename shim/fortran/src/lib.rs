//! The Fortran libraries. Each entry converts what is particular to Fortran, and calls the front's C function.
//! The installer links this archive once for each library of `spec/fortran.toml`, with a script that gives the
//! entries their many names.
//!
//! An `unsafe fn` here that takes the arguments of an MPI procedure has that procedure's contract.

#![allow(unsafe_op_in_unsafe_fn, clippy::too_many_arguments)]
// The generated declarations of C functions have no types: each entry gives its own.
#![allow(clashing_extern_declarations)]
#![cfg_attr(test, allow(dead_code))]

mod arch;
mod arguments;
mod attributes;
mod binding;
mod bindings;
mod callbacks;
mod descriptors;
mod entries;
mod front;
mod handles;
// No front is there to link the tests to.
#[cfg(not(test))]
mod instances;
mod kinds;
mod lengths;
mod procedures;
mod sections;
mod sentinels;
mod texts;
mod wide_integers;
