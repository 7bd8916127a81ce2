//! How particular backends behave. `spec/quirks.toml` has each with its evidence.

use crate::Vendor;

include!(concat!(env!("OUT_DIR"), "/quirks.rs"));

/// Those of one library.
#[derive(Clone, Copy)]
pub struct Quirks(u64);

impl Quirks {
    pub fn of(vendor: Vendor, release: [u32; 2], exports: impl Fn(&str) -> bool) -> Self {
        let held = Quirk::ALL.iter().filter(|quirk| quirk.holds(vendor, release, &exports));
        Self(held.fold(0, |bits, &quirk| bits | 1 << quirk as u32))
    }

    #[inline]
    pub fn has(self, quirk: Quirk) -> bool {
        self.0 >> quirk as u32 & 1 != 0
    }

    /// The functions that the library exports although they do not work.
    pub fn unusable(self) -> impl Iterator<Item = &'static str> {
        Quirk::ALL
            .iter()
            .filter(move |&&quirk| self.has(quirk))
            .flat_map(|it| it.unusable())
            .copied()
    }
}
