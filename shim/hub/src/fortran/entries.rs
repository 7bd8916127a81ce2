//! The generated functions that Fortran calls.

#![allow(unused_variables, unused_mut, clippy::unused_unit, clippy::type_complexity)]
#![allow(clippy::extra_unused_type_parameters, clippy::let_and_return)]

use super::codec::FortranCodec;
use super::scalars::*;
use super::{attributes, callbacks, sections, sentinels, texts};
use crate::dispatch::{Encoded, Entry, StatusOn};
use crate::marshal::refuse;
use crate::prelude::*;
use std::sync::atomic::{AtomicPtr, Ordering};

/// The stubs from the front's Fortran codec. They are published with the exports.
pub static STUBS: [AtomicPtr<()>; crate::dispatch::COUNT] =
    [const { AtomicPtr::new(null_mut()) }; _];

include!(concat!(env!("OUT_DIR"), "/fortran.rs"));
