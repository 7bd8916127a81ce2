//! What the table holds.

use anympi_hub::abi::HandleKind;
use anympi_hub::support::{Map, map};

/// The entry of a request or message stays for good, so it must not be that of another object with the same bits.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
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

#[derive(Clone, Copy, Default)]
pub struct Entry {
    pub key: Key,
    pub references: usize,
}

/// What only writers need.
pub struct Ledger {
    pub indices: Map<Key, usize>,
    pub entries: Vec<Entry>,
    pub vacant: Vec<usize>,
}

impl Ledger {
    pub const EMPTY: Self = Self { indices: map(), entries: Vec::new(), vacant: Vec::new() };

    /// A table that is still mostly in use grows instead, so that sweeps stay rare.
    pub fn sweep(&mut self, forget: impl Fn(Key)) {
        let is_released = |entry: &Entry| entry.references == 0;
        if 4 * self.entries.iter().skip(1).filter(|it| is_released(it)).count() < self.entries.len()
        {
            return;
        }
        for (index, entry) in
            self.entries.iter_mut().enumerate().skip(1).filter(|it| is_released(it.1))
        {
            self.indices.remove(&entry.key);
            forget(std::mem::take(&mut entry.key));
            self.vacant.push(index);
        }
    }
}
