//! `ANYMPI_LOG=calls`. A call is printed before it is made, so the last line shows where a rank hangs.

use crate::errors::codes;
use crate::prelude::*;
use std::fmt::Write;

/// An argument, with what is needed to name it.
pub enum Shown {
    Number(i64),
    Address(usize),
    Text(*const c_char),
    Handle(HandleKind, usize),
    Constant(ConstantKind, i32),
    Sentinel(SentinelKind, usize),
}

fn flags(kind: ConstantKind, bits: i32) -> String {
    let set = STANDARD.constants(kind).0.iter().filter(|flag| bits & flag.canonical != 0);
    let names: Vec<_> = set.map(|flag| flag.name).collect();
    if names.len() == bits.count_ones() as usize && bits != 0 {
        names.join("|")
    } else {
        bits.to_string()
    }
}

impl Shown {
    unsafe fn text(&self) -> String {
        let name_or =
            |name: Option<&str>, bits: usize| name.map_or(format!("{bits:#x}"), String::from);
        match *self {
            Self::Number(number) => number.to_string(),
            Self::Address(0) => "NULL".into(),
            Self::Address(address) => format!("{address:#x}"),
            Self::Text(text) if text.is_null() => "NULL".into(),
            Self::Text(text) => format!("{:?}", CStr::from_ptr(text)),
            Self::Handle(kind, bits) => {
                let named = STANDARD.handle(bits).filter(|named| named.kind == kind);
                name_or(named.map(|named| named.name), bits)
            }
            Self::Constant(kind, bits) if kind.is_flags() => flags(kind, bits),
            Self::Constant(kind, value) => {
                let pair = STANDARD.constants(kind).by_canonical(value);
                pair.map_or(value.to_string(), |pair| pair.name.into())
            }
            Self::Sentinel(kind, bits) => {
                let mut all = STANDARD.sentinels.iter();
                name_or(
                    all.find(|it| (it.kind, it.canonical) == (kind, bits)).map(|it| it.name),
                    bits,
                )
            }
        }
    }
}

fn say(line: std::fmt::Arguments) {
    let mut rank = 0;
    let is_known = has_world() && MPI.comm_rank(MPI_COMM_WORLD, &mut rank).is_ok();
    let rank = if is_known { rank.to_string() } else { "-".into() };
    anympi_backends::settings::say(format_args!("[{rank}] {line}"));
}

/// `names` holds the parameters' names, with spaces between.
#[inline(never)]
pub unsafe fn call(function: Function, names: &str, arguments: &[Shown]) {
    let mut list = String::new();
    for (name, argument) in names.split(' ').zip(arguments) {
        let _ =
            write!(list, "{}{name}={}", if list.is_empty() { "" } else { ", " }, argument.text());
    }
    say(format_args!("{}({list})", function.name()));
}

#[inline(never)]
pub fn result(function: Function, code: Code) -> Code {
    if code != MPI_SUCCESS {
        say(format_args!("{} returns {}", function.name(), codes::text(code)));
    }
    code
}
