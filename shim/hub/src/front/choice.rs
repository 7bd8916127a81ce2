//! Which function each of a front's exports leads to.

use crate::dispatch::{COUNT, Canonical, Codec, Direct, Entry, Exporting};
use crate::entries::{direct_stubs, direct_until, shortcuts, through_hub};
use crate::prelude::*;
use anympi_backends::{Family, tools};
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

pub static IS_TRACING: AtomicBool = AtomicBool::new(false);

const fn stubs<F: Codec, A: Abi, const CAN_FAIL: bool>() -> [Entry; COUNT] {
    direct_stubs::<F, Direct<A, CAN_FAIL>, Direct<A, true>>()
}

fn direct<F: Codec>() -> &'static [Entry; COUNT] {
    // A tool may set a handler behind our back.
    let can_fail = tools::has_tools() || !Demand::PlainStart.is_made() || Demand::Errors.is_made();
    match (library().family, can_fail) {
        (Family::Mpich, true) => &const { stubs::<F, Mpich, true>() },
        (Family::Mpich, false) => &const { stubs::<F, Mpich, false>() },
        (Family::Openmpi, true) => &const { stubs::<F, OpenMpi, true>() },
        (Family::Openmpi, false) => &const { stubs::<F, OpenMpi, false>() },
        (Family::Standard, true) => &const { stubs::<F, Standard, true>() },
        (Family::Standard, false) => &const { stubs::<F, Standard, false>() },
    }
}

pub fn for_export<F: Exporting>(function: Function) -> Entry {
    Entry(tools::announcing(|| function.facts().name, shortest_way::<F>(function).0.addr())
        as *const ())
}

fn shortest_way<F: Exporting>(function: Function) -> Entry {
    let needs_hub = IS_TRACING.load(Relaxed) || direct_until(function).is_some_and(Demand::is_made);
    let short = match has(function) {
        // These are the hub's own too.
        true if const { F::Abi::IS_STANDARD } => direct::<Canonical>(),
        true => direct::<F>(),
        false => &const { shortcuts::<F>() },
    };
    short[function as usize]
        .given()
        .filter(|_| !needs_hub)
        .unwrap_or_else(|| through_hub::<F>(function))
}
