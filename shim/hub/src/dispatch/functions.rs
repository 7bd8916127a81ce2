//! The functions of the spec, and what it says of each.

use anympi_abi::HandleKind;
use std::ffi::CStr;

include!(concat!(env!("OUT_DIR"), "/functions.rs"));

pub struct Facts {
    pub name: &'static CStr,
    pub errors: ErrorsGo,
    pub relation: Relation,
    /// Whether there is no fill-in for it.
    pub needs_backend: bool,
}

/// Whose error handler takes a function's errors.
#[derive(Clone, Copy, PartialEq)]
pub enum ErrorsGo {
    /// The tool interface only returns them.
    Nowhere,
    ToFileNull,
    To(HandleKind),
    /// That of the communicator, window or file behind a request or message.
    ToOperation,
    ToDefault,
}

#[derive(Clone, Copy)]
pub enum Relation {
    None,
    /// This function serves where the backend lacks the one in question.
    StandIn(Function),
    /// The backend's function is used only if it has this one too.
    Needs(Function),
    /// The backend may have it under the prefix `MPIX_`.
    MpixTwin,
}

impl Function {
    pub fn facts(self) -> &'static Facts {
        &FACTS[self as usize]
    }

    pub fn name(self) -> &'static str {
        self.facts().name.to_str().unwrap_or_default()
    }
}
