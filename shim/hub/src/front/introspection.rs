//! What `anympi.h` lets a program ask.

use crate::objects::datatypes::is_absent;
use crate::prelude::*;

/// How a function is served, with the values of `anympi.h`.
#[repr(C)]
pub enum Service {
    Absent,
    Native,
    FilledIn,
}

pub fn service(function: Function) -> Service {
    match has(function) {
        true => Service::Native,
        false if function.facts().needs_backend => Service::Absent,
        false => Service::FilledIn,
    }
}

/// The backend can only be asked once it is initialised.
pub fn is_supported(datatype: Datatype) -> Option<bool> {
    let is_named = STANDARD.handle(datatype.0).is_some_and(|it| it.kind == HandleKind::Datatype);
    let is_datatype = datatype != MPI_DATATYPE_NULL && (is_named || !datatype.is_predefined());
    has_started().then(|| is_datatype && !is_absent(datatype))
}
