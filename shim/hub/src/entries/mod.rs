//! The generated functions that the tables hold, with the names that the generator expects in scope.

// Every function gets the same scaffolding, whether or not it needs all of it.
#![allow(unused_variables, unused_mut)]
#![allow(clippy::let_and_return, clippy::redundant_closure, clippy::type_complexity)]
#![allow(clippy::needless_question_mark, clippy::nonminimal_bool, clippy::if_same_then_else)]
#![allow(clippy::extra_unused_type_parameters, clippy::needless_update)]
#![allow(clippy::redundant_field_names, clippy::useless_conversion)]

mod trace;

use crate::dispatch::{COUNT, Codec, Emulated, Encoded, Entry, FrontCodec, StatusOn};
use crate::marshal::*;
use crate::prelude::*;
use crate::support::assert_unlocked;
use std::mem::MaybeUninit;

include!(concat!(env!("OUT_DIR"), "/entries.rs"));

mod stubs {
    use super::*;
    use std::convert::identity;

    include!(concat!(env!("OUT_DIR"), "/stubs.rs"));
}

mod quick_stubs {
    use super::*;
    use anympi_backends::arch::is_nonzero;
    use std::hint::cold_path;

    include!(concat!(env!("OUT_DIR"), "/quick_stubs.rs"));
}

mod adapters {
    use super::trace::{self, Shown};
    use super::*;
    use crate::chapters;
    use crate::errors::{indispensable, report, unsupported};
    use crate::objects::references::Held;

    include!(concat!(env!("OUT_DIR"), "/adapters.rs"));
}
