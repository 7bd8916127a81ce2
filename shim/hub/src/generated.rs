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

    include!(concat!(env!("OUT_DIR"), "/stubs.rs"));
}

mod adapters {
    use super::*;
    use crate::own::parts::keep_with;
    use crate::own::pins::Held;
    use crate::trace::{self, Shown};
    use crate::{argument, large, shape};

    include!(concat!(env!("OUT_DIR"), "/adapters.rs"));
}
