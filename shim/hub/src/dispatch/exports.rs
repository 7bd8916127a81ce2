//! The table that a front's exports jump through. It changes while calls are under way.

use super::Entry;
use crate::support::Lock;
use crate::support::atomic::{AtomicPtr, Ordering};

type Exports = [AtomicPtr<()>];

/// The table, with what it holds before the first call.
static PUBLISHED: Lock<Option<(&Exports, Vec<Entry>)>> = Lock::new(None);

fn store_entries(exports: &Exports, entries: &[Entry]) {
    exports
        .iter()
        .zip(entries)
        .for_each(|(slot, entry)| slot.store(entry.0.cast_mut(), Ordering::Release));
}

/// Whatever `choose` depends on must call [`withdraw_exports`] once it has changed.
pub fn publish_exports(
    exports: &'static Exports,
    choose: impl FnOnce() -> Vec<Entry>,
) -> Vec<Entry> {
    let mut published = PUBLISHED.lock();
    let first = |slot: &AtomicPtr<()>| Entry(slot.load(Ordering::Relaxed));
    published.get_or_insert_with(|| (exports, exports.iter().map(first).collect()));
    let chosen = choose();
    store_entries(exports, &chosen);
    chosen
}

/// Makes the next call a first call again.
pub fn withdraw_exports() {
    withdraw_exports_and(|| {});
}

#[cold]
pub(super) fn withdraw_exports_and(change: impl FnOnce()) {
    let published = PUBLISHED.lock();
    published.iter().for_each(|(exports, first)| store_entries(exports, first));
    change();
}
