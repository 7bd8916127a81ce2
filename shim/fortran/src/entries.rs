//! The generated functions that Fortran calls.

#![allow(unused_variables, unused_mut, clippy::type_complexity, clippy::let_and_return)]
#![allow(clippy::extra_unused_type_parameters, clippy::unnecessary_lazy_evaluations)]

use crate::arguments::{Array, Room, Scalar, given, set_ierror};
use crate::binding::{Address, Binding};
use crate::{attributes, callbacks, kinds, lengths, sentinels, texts, wide_integers};
use anympi_abi::{Aint, Count, ViewDisplacement};
use std::ffi::c_int;
use std::mem::transmute;

include!(concat!(env!("OUT_DIR"), "/entries.rs"));
