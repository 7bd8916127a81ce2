//! The handles of all but requests and messages. They are counted, since a backend gives out one object several
//! times. Only an address that has not been seen lately takes the lock.

use super::state::{
    AtomicU16, AtomicU64, AtomicUsize, FIRST_OBJECTS, FIRST_SWEEP, KIND_STEP, LEDGER, OBJECT_BITS,
    RECENT, RECENT_BITS, RESERVED, objects,
};
use crate::table::{exhausted, null};
use anympi_hub::abi::HandleKind;
use anympi_hub::support::{Map, map};
use std::sync::atomic::Ordering::{AcqRel, Acquire, Relaxed, Release};

const CHUNK: usize = 1 << OBJECT_BITS;
/// With room for what a kind adds to a handle's low bits.
const PLACES: usize = CHUNK + KIND_STEP * HandleKind::ALL.len();

#[repr(C)]
pub struct Objects {
    /// The handle, below its number of references. With none its lowest bit is flipped, so that it is not found.
    pub states: [AtomicU64; PLACES],
    /// The canonical handle, or the backend's for a predefined one.
    pub values: [AtomicUsize; PLACES],
}

const ONE_REFERENCE: u64 = 1 << 32;

#[derive(Clone, Copy)]
struct Place {
    state: &'static AtomicU64,
    value: &'static AtomicUsize,
}

impl Place {
    #[inline(always)]
    fn within(chunk: &'static Objects, first: usize, index: usize) -> Self {
        Self { state: &chunk.states[first..][index], value: &chunk.values[first..][index] }
    }

    fn at(index: usize, makes: bool) -> Option<Self> {
        Some(Self::within(objects(index / CHUNK, makes)?, 0, index % CHUNK))
    }

    /// Right for any handle in the first chunk. The predefined handles of different kinds have the same low bits.
    #[inline(always)]
    fn likely(kind: HandleKind, word: u32) -> Self {
        Self::within(&FIRST_OBJECTS, KIND_STEP * kind as usize, word as usize % CHUNK)
    }

    /// Gives what `then` makes of the place of an object of the program's.
    #[inline(always)]
    fn of_live<T>(kind: HandleKind, word: u32, then: impl Fn(Self) -> T) -> Option<T> {
        #[cold]
        #[inline(never)]
        fn in_any_chunk(kind: HandleKind, word: u32) -> Option<Place> {
            Place::at(word.wrapping_sub(word_at(kind, 0)) as usize, false)
                .filter(|it| it.holds(word))
        }
        let place = Self::likely(kind, word);
        let state = place.state.load(Relaxed);
        match state as u32 == word {
            // A predefined handle has no references.
            true => (state >= ONE_REFERENCE).then(|| then(place)),
            // The top two bits are 0 only in a null handle and in one from the table.
            false if word >> 30 != 0 => None,
            false => in_any_chunk(kind, word).map(then),
        }
    }

    #[inline(always)]
    fn value(self) -> usize {
        self.value.load(Relaxed)
    }

    #[inline(always)]
    fn holds(self, word: u32) -> bool {
        self.state.load(Relaxed) as u32 == word
    }

    fn fill(self, state: u64, value: usize) {
        self.value.store(value, Relaxed);
        self.state.store(state, Release);
    }

    /// Fails if the place is vacant or of another kind.
    #[inline(always)]
    fn add_reference(self, word: u32) -> bool {
        let more = |state: u64| (state & !(ONE_REFERENCE - 1)) + ONE_REFERENCE + u64::from(word);
        let update = |state| (state as u32 ^ word <= 1).then(|| more(state));
        self.state.fetch_update(Acquire, Relaxed, update).is_ok()
    }

    #[inline(always)]
    fn drop_reference(self) {
        let fewer = |state: u64| {
            let left = state.checked_sub(ONE_REFERENCE)?;
            Some(left ^ u64::from(left < ONE_REFERENCE))
        };
        let _ = self.state.fetch_update(Release, Relaxed, fewer);
    }

    fn vacate_if_released(self) -> bool {
        let vacant = |state| (state < ONE_REFERENCE).then_some(0);
        self.state.fetch_update(AcqRel, Relaxed, vacant).is_ok()
    }
}

#[inline(always)]
fn word_at(kind: HandleKind, index: usize) -> u32 {
    null(kind).wrapping_add(index as u32).wrapping_sub((KIND_STEP * kind as usize) as u32)
}

/// A cache of the way back, for the first chunk. An entry counts only if its place agrees.
#[inline(always)]
fn cached(canonical: usize) -> &'static AtomicU16 {
    &RECENT[(canonical as u32).wrapping_mul(0x9e37_79b1) as usize >> (32 - RECENT_BITS)]
}

#[inline(always)]
fn guess(kind: HandleKind, canonical: usize) -> Option<(Place, u32)> {
    let index = cached(canonical).load(Relaxed).into();
    let place = Place::within(&FIRST_OBJECTS, 0, index);
    (place.value() == canonical).then(|| (place, word_at(kind, index)))
}

pub fn link_predefined(kind: HandleKind, word: u32, backends: usize) {
    assert!(word as usize % CHUNK + PLACES - CHUNK < RESERVED);
    Place::likely(kind, word).fill(word.into(), backends);
}

/// Finds predefined handles and the program's alike, but none past the first chunk.
#[inline(always)]
pub fn on_backend(kind: HandleKind, word: u32) -> Option<usize> {
    Some(Place::likely(kind, word)).filter(|it| it.holds(word)).map(Place::value)
}

/// The canonical handle of an object of the program's.
#[inline(always)]
pub fn get(kind: HandleKind, word: u32) -> Option<usize> {
    Place::of_live(kind, word, Place::value)
}

/// The handle of an object, if it is in the table and was wanted lately.
#[inline(always)]
pub fn recent(kind: HandleKind, canonical: usize) -> Option<u32> {
    guess(kind, canonical).filter(|(place, word)| place.holds(*word)).map(|it| it.1)
}

/// The handle of an object. One that is new stays for good.
pub fn intern(kind: HandleKind, canonical: usize) -> u32 {
    recent(kind, canonical).unwrap_or_else(|| {
        let word = acquire(kind, canonical);
        if Place::of_live(kind, word, |it| it.state.load(Relaxed)) >= Some(2 * ONE_REFERENCE) {
            release(kind, word);
        }
        word
    })
}

/// The same, with a reference that [`release`] gives back.
#[inline(always)]
pub fn acquire(kind: HandleKind, canonical: usize) -> u32 {
    if let Some((place, word)) = guess(kind, canonical)
        && place.add_reference(word)
    {
        // The place may have gone to another object since the guess.
        if place.value() == canonical {
            return word;
        }
        anympi_hub::abi::cold_path();
        place.drop_reference();
    }
    acquire_slowly(kind, canonical)
}

/// The entry stays until the next sweep, since the backend soon uses its address again.
#[inline(always)]
pub fn release(kind: HandleKind, word: u32) {
    Place::of_live(kind, word, Place::drop_reference);
}

#[cold]
#[inline(never)]
fn acquire_slowly(kind: HandleKind, canonical: usize) -> u32 {
    let mut ledger = LEDGER.lock();
    let known = ledger.indices.get(&(kind, canonical)).copied();
    let index = known.unwrap_or_else(|| ledger.add(kind, canonical));
    let (place, word) =
        (Place::at(index, true).unwrap_or_else(|| exhausted()), word_at(kind, index));
    if !place.add_reference(word) {
        place.fill(ONE_REFERENCE + u64::from(word), canonical);
    }
    if index < CHUNK {
        cached(canonical).store(index as u16, Relaxed);
    }
    word
}

/// Which places are taken.
pub struct Ledger {
    indices: Map<(HandleKind, usize), usize>,
    vacant: Vec<usize>,
    next_sweep: usize,
}

impl Ledger {
    pub const EMPTY: Self = Self { indices: map(), vacant: Vec::new(), next_sweep: FIRST_SWEEP };

    fn add(&mut self, kind: HandleKind, canonical: usize) -> usize {
        if self.vacant.is_empty() && self.indices.len() >= self.next_sweep {
            let is_vacated = |index| Place::at(index, false).is_some_and(Place::vacate_if_released);
            let vacated = self.indices.extract_if(|_, index| is_vacated(*index));
            self.vacant.extend(vacated.map(|it| it.1));
            // The lowest places are the quickest to look up.
            self.vacant.sort_unstable_by(|a, b| b.cmp(a));
            // A table that is still mostly in use grows first, so that sweeps stay rare.
            self.next_sweep = (2 * self.indices.len()).max(FIRST_SWEEP);
        }
        let index = self.vacant.pop().unwrap_or(RESERVED + self.indices.len());
        self.indices.insert((kind, canonical), index);
        index
    }
}
