//! The datatypes on whose bounds all vendors agree. The backend makes them as they are asked for, and no record is kept.

use super::{bounds, is_absent, is_substituted, records, size_of_type, span_of};
use crate::dispatch::ExtentRule;
use crate::prelude::*;
use std::sync::atomic::{AtomicU8, Ordering::Relaxed};

/// The size of a predefined datatype without gaps, if that is a power of two. No vendor aligns it to more.
#[inline]
fn size_of_plain(datatype: Datatype) -> Option<Aint> {
    const NOT_PLAIN: u8 = u8::MAX;
    static SIZES: [AtomicU8; PREDEFINED_LIMIT] = [const { AtomicU8::new(0) }; _];

    #[cold]
    fn ask(datatype: Datatype) -> Option<u8> {
        STANDARD
            .handle(datatype.0)
            .filter(|it| it.kind == HandleKind::Datatype && datatype != MPI_DATATYPE_NULL)?;
        let is_own =
            has_started() && !is_absent(datatype) && !is_substituted(datatype) && knows_backend();
        let size = is_own.then(|| size_of_type(datatype).ok())??;
        (span_of(datatype).ok()? == (0, size) && (size as u64).is_power_of_two())
            .then_some(size as u8)
    }
    let known = SIZES.get(datatype.0)?;
    if known.load(Relaxed) == 0 {
        known.store(ask(datatype).unwrap_or(NOT_PLAIN), Relaxed);
    }
    Some(known.load(Relaxed)).filter(|&size| size != NOT_PLAIN).map(Aint::from)
}

fn knows_backend() -> bool {
    [ExtentRule::Padded, ExtentRule::Markers]
        .into_iter()
        .any(|rule| bounds::backend_follows(rule).unwrap_or(false))
}

/// Whether copies of it at whole multiples of its extent are ordinary.
#[inline]
pub fn is_member(datatype: Datatype) -> bool {
    if datatype.is_predefined() {
        size_of_plain(datatype).is_some()
    } else {
        !records::are_kept() && knows_backend()
    }
}

/// Whether a struct starts at 0, and has each member at a multiple of its size.
#[inline]
pub fn is_struct(lengths: &[impl Number], places: &[impl Number], members: &[Datatype]) -> bool {
    let is_aligned = |(place, &member): (Aint, _)| {
        place >= 0 && size_of_plain(member).is_some_and(|it| place & (it - 1) == 0)
    };
    places.first().is_some_and(|first| first.wide() == 0)
        && are_positive(lengths)
        && places.iter().map(|place| place.wide() as Aint).zip(members).all(is_aligned)
}

/// Vendors differ on the bounds of empty blocks.
#[inline]
pub fn are_positive(lengths: &[impl Number]) -> bool {
    lengths.iter().fold(0, |signs, length| signs | length.wide().wrapping_sub(1)) >= 0
}
