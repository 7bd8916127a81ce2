//! Which function each of a front's exports leads to.

use crate::dispatch::{COUNT, Codec, Direct, Entry, Exporting};
use crate::entries::{direct_stubs, shortcuts, through_hub};
use crate::prelude::*;
use anympi_backends::Family;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

pub static IS_TRACING: AtomicBool = AtomicBool::new(false);

fn direct<F: Codec>() -> &'static [Entry; COUNT] {
    let can_fail = !Demand::PlainStart.is_made() || Demand::Errors.is_made();
    match (library().family, can_fail) {
        (Family::Mpich, true) => &const { direct_stubs::<F, Direct<Mpich, true>>() },
        (Family::Mpich, false) => &const { direct_stubs::<F, Direct<Mpich, false>>() },
        (Family::Openmpi, true) => &const { direct_stubs::<F, Direct<OpenMpi, true>>() },
        (Family::Openmpi, false) => &const { direct_stubs::<F, Direct<OpenMpi, false>>() },
        (Family::Standard, _) => &const { direct_stubs::<F, Direct<Standard, true>>() },
    }
}

pub fn shortest_way<F: Exporting>(function: Function) -> Entry {
    let needs_hub =
        IS_TRACING.load(Relaxed) || function.facts().direct_until.iter().any(|it| it.is_made());
    let short = if has(function) { direct::<F>() } else { &const { shortcuts::<F>() } };
    short[function as usize]
        .given()
        .filter(|_| !needs_hub)
        .unwrap_or_else(|| through_hub::<F>(function))
}
