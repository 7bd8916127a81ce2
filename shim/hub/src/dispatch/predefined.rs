//! One ABI's predefined handles, for looking up in both directions.

use crate::support::Settled;
use anympi_abi::{Description, HandleKind, Named, PREDEFINED_LIMIT, STANDARD, Source, cold_path};
use std::arch::asm;

pub const SLOTS: usize = 2048;

/// How many predefined handles each kind has. Those of the small kinds follow their null handle.
const COUNTS: [usize; HandleKind::ALL.len()] = {
    let (mut counts, mut index) = ([0; HandleKind::ALL.len()], 0);
    while index < STANDARD.handles.len() {
        counts[STANDARD.handles[index].kind as usize] += 1;
        index += 1;
    }
    counts
};

pub const fn is_hashed(kind: HandleKind) -> bool {
    matches!(kind, HandleKind::Datatype | HandleKind::Op)
}

/// Stands in the backend's table for a datatype that it lacks.
pub const ABSENT: usize = 1;

pub static OF_BACKEND: Predefined = Predefined::empty();

/// Keeps the address of [`OF_BACKEND`] in a register for the lookups that follow, where the compiler would work it out
/// for each. That pays where most calls have several predefined handles.
#[inline(always)]
pub fn expect_several() {
    // SAFETY: it does nothing.
    unsafe {
        asm!("/* {} */", in(reg) &raw const OF_BACKEND, options(nostack, readonly, preserves_flags))
    }
}

/// The backend's word for any canonical handle, but for a datatype that it lacks.
#[inline(always)]
pub fn on_backend(kind: HandleKind, canonical: usize) -> Option<usize> {
    if kind != HandleKind::Datatype {
        return Some(if canonical < PREDEFINED_LIMIT {
            OF_BACKEND.word(canonical)
        } else {
            canonical
        });
    }
    if canonical < *OF_BACKEND.first_absent {
        // SAFETY: that limit is not above the table's end.
        return Some(unsafe { **OF_BACKEND.words.get_unchecked(canonical) });
    }
    // Out of line, the program's own costs no more, and the common predefined ones save a jump.
    cold_path();
    if canonical >= PREDEFINED_LIMIT {
        return Some(canonical);
    }
    cold_path();
    Some(OF_BACKEND.word(canonical)).filter(|&word| word != ABSENT)
}

/// It is filled while the backend is loaded. Init changes the entries of the datatypes that the backend lacks,
/// which no call may use before that. So each entry is a cell of its own.
#[repr(C)]
pub struct Predefined {
    /// By canonical handle, and 0 for what is none.
    words: [Settled<usize>; PREDEFINED_LIMIT],
    /// A perfect hash from a word to the canonical datatype or operation.
    slots: [Settled<u16>; SLOTS],
    multiplier: Settled<u32>,
    /// The backend lacks no datatype below this.
    first_absent: Settled<usize>,
    sentinels: [Settled<usize>; STANDARD.sentinels.len()],
}

impl Predefined {
    pub const fn empty() -> Self {
        // SAFETY: it is all integers.
        unsafe { std::mem::zeroed() }
    }

    #[inline(always)]
    pub fn word(&self, canonical: usize) -> usize {
        *self.words[canonical]
    }

    pub(crate) unsafe fn set_word(&self, canonical: usize, word: usize) {
        self.words[canonical].set(word);
    }

    /// Runs once the backend has said which datatypes it has.
    pub(crate) unsafe fn note_absent(&self) {
        self.first_absent.set(
            (0..PREDEFINED_LIMIT).find(|&it| self.word(it) == ABSENT).unwrap_or(PREDEFINED_LIMIT),
        );
    }

    #[inline(always)]
    pub fn sentinel(&self, index: usize) -> usize {
        *self.sentinels[index]
    }

    /// `locate` gives the address of a symbol. What the ABI or the library lacks stays 0.
    pub unsafe fn fill(
        &self,
        abi: &Description,
        locate: impl Fn(&std::ffi::CStr) -> Option<usize>,
    ) {
        let value = |source| match source {
            Source::Number(number) => Some(number),
            Source::AddressOf(symbol) => locate(symbol),
            // SAFETY: the description says that this symbol is a pointer variable.
            Source::StoredIn(symbol) => locate(symbol).map(|at| unsafe { *(at as *const usize) }),
            Source::Absent => None,
        };
        for handle in abi.handles {
            self.set_word(handle.canonical, value(handle.source).unwrap_or(0));
        }
        for (stored, sentinel) in self.sentinels.iter().zip(abi.sentinels) {
            stored.set(value(sentinel.source).unwrap_or(sentinel.canonical));
        }
        // About one multiplier in six is free of collisions.
        let multipliers = (0..10_000).map(|n: u32| (2 * n + 1).wrapping_mul(0x9e37_79b1));
        let found = multipliers.into_iter().any(|multiplier| self.hash_with(multiplier));
        assert!(found, "the predefined handles of {} are not distinct", abi.title);
    }

    unsafe fn hash_with(&self, multiplier: u32) -> bool {
        self.multiplier.set(multiplier);
        self.slots.iter().for_each(|slot| slot.set(0));
        for handle in STANDARD.handles.iter().filter(|handle| is_hashed(handle.kind)) {
            let word = self.word(handle.canonical);
            let slot = self.slot(word);
            match self.word((*self.slots[slot]).into()) {
                _ if word == 0 => {}
                0 => self.slots[slot].set(handle.canonical as u16),
                other if other == word => {}
                _ => return false,
            }
        }
        true
    }

    #[inline(always)]
    pub fn slot(&self, word: usize) -> usize {
        ((word as u32).wrapping_mul(*self.multiplier) >> (32 - SLOTS.ilog2())) as usize
    }

    /// Each handle that the backend has too: its kind, its word here, and its word there.
    pub fn beside_backends(&self) -> impl Iterator<Item = (HandleKind, usize, usize)> {
        let both =
            |it: &Named<_>| (it.kind, self.word(it.canonical), OF_BACKEND.word(it.canonical));
        STANDARD.handles.iter().map(both).filter(|it| it.1 != 0 && it.2 != ABSENT)
    }

    /// The canonical handle, if `word` is a predefined one.
    #[inline(always)]
    pub fn find(&self, kind: HandleKind, word: usize) -> Option<usize> {
        if is_hashed(kind) {
            let canonical = usize::from(*self.slots[self.slot(word)]);
            // SAFETY: slots hold predefined handles, or 0.
            unsafe { std::hint::assert_unchecked(canonical < PREDEFINED_LIMIT) };
            return (self.word(canonical) == word).then_some(canonical);
        }
        // The null handle comes last, since it is the rarest.
        let (null, count) = (kind.null(), COUNTS[kind as usize]);
        (null + 1..null + count).chain([null]).find(|&canonical| self.word(canonical) == word)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use anympi_abi::{MPICH, OPENMPI};
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    fn assert_round_trips(abi: &Description, table: &Predefined) {
        for handle in abi.handles.iter().filter(|handle| handle.source != Source::Absent) {
            let word = table.word(handle.canonical);
            assert_eq!(table.find(handle.kind, word), Some(handle.canonical), "{}", handle.name);
        }
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..Default::default() })]

        #[test]
        fn addresses_are_found_wherever_the_library_lies(page in 1usize..1 << 35, step in 1usize..512) {
            let next = std::cell::Cell::new(page << 12);
            let table = Box::new(Predefined::empty());
            // SAFETY: the table is this thread's.
            unsafe { table.fill(&OPENMPI, |_| Some(next.replace(next.get() + 8 * step))) };
            assert_round_trips(&OPENMPI, &table);
            for &kind in HandleKind::ALL {
                prop_assert_eq!(table.find(kind, next.get()), None);
            }
        }
    }

    #[test]
    fn numbers_are_found() {
        for abi in [&STANDARD, &MPICH] {
            let table = Box::new(Predefined::empty());
            // SAFETY: the table is this thread's.
            unsafe { table.fill(abi, |_| None) };
            assert_round_trips(abi, &table);
        }
    }
}
