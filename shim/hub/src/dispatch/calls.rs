//! A typed method of the tables for each function.

#![allow(dead_code)]

use super::{Function, Result, Table, raised};
use anympi_abi::*;
use std::ffi::{CStr, c_char, c_int, c_void};
use std::mem::transmute;

include!(concat!(env!("OUT_DIR"), "/calls.rs"));
