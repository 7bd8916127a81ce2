//! The generator's output, with the names that it expects in scope.

// Every function gets the same scaffolding, whether or not it needs all of it.
#![allow(unused_variables, unused_mut, dead_code)]
#![allow(clippy::let_and_return, clippy::redundant_closure, clippy::type_complexity)]
#![allow(
    clippy::needless_question_mark,
    clippy::nonminimal_bool,
    clippy::extra_unused_type_parameters
)]

use crate::errors::{indispensable, raised, report, unsupported};
use crate::prelude::*;
use crate::side::Side;
use crate::table::{Entry, ErrorsGo, Facts, Relation, Table};

include!(concat!(env!("OUT_DIR"), "/tables.rs"));
include!(concat!(env!("OUT_DIR"), "/callers.rs"));

mod stubs {
    use crate::crossing::*;
    use crate::prelude::*;
    use crate::shape;
    use crate::side::{Own, Side};
    use std::convert::identity;
    use std::mem::MaybeUninit;

    include!(concat!(env!("OUT_DIR"), "/stubs.rs"));
}

#[allow(clippy::if_same_then_else)]
mod quick_stubs {
    use super::stubs;
    use crate::crossing::*;
    use crate::prelude::*;
    use crate::side::Side;
    use anympi_backends::arch::is_nonzero;
    use std::hint::cold_path;
    use std::mem::MaybeUninit;

    include!(concat!(env!("OUT_DIR"), "/quick.rs"));
}

#[allow(clippy::unused_unit)]
pub mod fortran_entries {
    use crate::crossing::{Raw, StatusOn, refuse};
    use crate::fortran::*;
    use crate::prelude::*;
    use crate::table::Entry;

    include!(concat!(env!("OUT_DIR"), "/fortran.rs"));
}

mod adapters {
    use super::*;
    use crate::own::parts::keep_with;
    use crate::own::pins::Held;
    use crate::trace::{self, Shown};
    use crate::{argument, large, shape};

    include!(concat!(env!("OUT_DIR"), "/adapters.rs"));
}
