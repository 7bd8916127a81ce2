//! Gives short indices to canonical handles.

mod indices;
mod ledger;
#[cfg(test)]
mod on_loom;
mod state;

pub use indices::{acquire, get, intern, recent, release, snapshot};
pub use ledger::Key;

#[cfg(test)]
mod tests {
    use super::*;
    use anympi_hub::abi::HandleKind::Datatype;

    #[test]
    fn threads_keep_their_handles_while_the_table_grows_and_places_are_reused() {
        const EACH: usize = 20_000;
        let work = |thread: usize| {
            for round in 0..12 {
                let keys = (0..EACH)
                    .map(|n| Key::new(Datatype, (thread + 1) << 40 | round << 32 | n << 4));
                for (key, index) in Vec::from_iter(keys.map(|key| (key, acquire(key)))) {
                    assert_eq!((acquire(key), intern(key)), (index, index));
                    release(index);
                    assert_eq!(get(index as u32), Some(key.canonical));
                    release(index);
                    assert_eq!(recent(key), None);
                }
            }
        };
        std::thread::scope(|scope| {
            (0..8).for_each(|thread| drop(scope.spawn(move || work(thread))))
        });
        assert!(state::LEDGER.lock().entries.len() <= 2 * 8 * EACH);
    }
}
