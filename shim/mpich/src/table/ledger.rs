//! What the table holds.

use anympi_hub::abi::HandleKind;
use anympi_hub::support::{Map, map};

/// The entry of a request or message stays for good, so it must not be that of another object with the same bits.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Key {
    pub is_request: bool,
    pub canonical: usize,
}

impl Key {
    #[inline(always)]
    pub fn new(kind: HandleKind, canonical: usize) -> Self {
        Self { is_request: matches!(kind, HandleKind::Request | HandleKind::Message), canonical }
    }
}

/// What only writers need.
pub struct Ledger {
    pub indices: Map<Key, usize>,
    pub references: Vec<usize>,
    pub vacant: Vec<usize>,
}

impl Ledger {
    pub const EMPTY: Self = Self { indices: map(), references: Vec::new(), vacant: Vec::new() };

    /// A table that is still mostly in use grows instead, so that sweeps stay rare.
    pub fn sweep(&mut self) {
        if 4 * self.references.iter().skip(1).filter(|&&it| it == 0).count()
            >= self.references.len()
        {
            let released = self.indices.extract_if(|_, index| self.references[*index] == 0);
            self.vacant.extend(released.map(|(_, index)| index));
        }
    }
}
