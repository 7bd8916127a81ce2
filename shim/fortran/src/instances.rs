//! The generated entries of each library.

#![allow(non_snake_case)]

use crate::binding::Address;
use crate::sections::{Buffer, How, Plan};
use crate::{bindings, descriptors, entries, front, procedures, sections, sentinels};
use anympi_abi::{Aint, HandleKind};
use anympi_bridge::blocks::Modules;
use anympi_bridge::{Services, Spanning};

include!(concat!(env!("OUT_DIR"), "/instances.rs"));
