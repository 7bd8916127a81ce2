//! The generated functions that the tables hold, with the names that the generator expects in scope.

// Every function gets the same scaffolding, whether or not it needs all of it.
#![allow(unused_variables, unused_mut)]
#![allow(clippy::let_and_return, clippy::redundant_closure, clippy::type_complexity)]
#![allow(clippy::needless_question_mark, clippy::nonminimal_bool, clippy::if_same_then_else)]
#![allow(clippy::extra_unused_type_parameters, clippy::needless_update)]
#![allow(
    clippy::overly_complex_bool_expr,
    clippy::unit_arg,
    clippy::unused_unit,
    clippy::let_unit_value,
    clippy::needless_return
)]
#![allow(clippy::collapsible_if, clippy::redundant_field_names, clippy::useless_conversion)]

mod trace;

use crate::dispatch::{
    Backend, COUNT, Canonical, Codec, Direct, Emulated, Encoded, Entry, Exporting, FrontCodec, HUB,
    StatusOn,
};
use crate::marshal::*;
use crate::prelude::*;
use crate::support::assert_unlocked;
use std::mem::MaybeUninit;

include!(concat!(env!("OUT_DIR"), "/entries.rs"));

/// Where a front's call goes when it takes no short way.
pub fn through_hub<O: Codec>(function: Function) -> Entry {
    match const { O::Abi::IS_STANDARD } {
        true => HUB.entry(function),
        false => (&const { all_stubs::<O, Canonical>() })[function as usize],
    }
}

mod stubs {
    use super::*;
    use crate::dispatch::{StatusOf, predefined::expect_several};
    use std::convert::identity;

    include!(concat!(env!("OUT_DIR"), "/stubs.rs"));
}

mod shortcuts {
    use super::*;

    include!(concat!(env!("OUT_DIR"), "/shortcuts.rs"));
}

mod adapters {
    use super::trace::{self, Shown};
    use super::*;
    use crate::chapters;
    use crate::errors::{indispensable, report, unsupported};
    use crate::objects::references::Held;

    include!(concat!(env!("OUT_DIR"), "/adapters.rs"));
}
