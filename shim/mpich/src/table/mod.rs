//! Gives 32-bit handles to canonical ones. Entries never move, and are read without a lock.

pub mod objects;
#[cfg(test)]
mod on_loom;
pub mod requests;
mod state;

use anympi_hub::abi::{HandleKind, MPICH, Source};

/// What an index must stay below to fit a handle. MPICH itself has no more.
const MOST: usize = 1 << 26;

/// The null handle of a kind, which is also the kind's bits.
#[inline(always)]
pub fn null(kind: HandleKind) -> u32 {
    const NULLS: [u32; HandleKind::ALL.len()] = {
        let (mut nulls, mut index) = ([0; HandleKind::ALL.len()], 0);
        while index < nulls.len() {
            let null = MPICH.handle(HandleKind::ALL[index].null()).unwrap();
            if let Source::Number(null) = null.source {
                nulls[index] = null as u32;
            }
            index += 1;
        }
        nulls
    };
    NULLS[kind as usize]
}

fn exhausted() -> ! {
    anympi_hub::dispatch::stop(format!("MPICH's ABI has no room for more than {MOST} live handles"))
}

#[cfg(test)]
mod tests {
    use super::*;
    use anympi_hub::abi::HandleKind::{Datatype, Group};

    fn on_8_threads(work: impl Fn(usize) + Sync) {
        std::thread::scope(|scope| {
            (0..8).for_each(|thread| {
                _ = scope.spawn({
                    let work = &work;
                    move || work(thread)
                })
            })
        });
    }

    #[test]
    fn threads_keep_their_objects_while_the_table_grows_and_places_are_reused() {
        const EACH: usize = 20_000;
        on_8_threads(|thread| {
            for round in 0..12 {
                let all = (0..EACH).map(|n| (thread + 1) << 40 | round << 32 | n << 4);
                let all = Vec::from_iter(all.map(|it| (it, objects::acquire(Datatype, it))));
                for (canonical, word) in all {
                    assert!(((word - null(Datatype)) as usize) < state::RESERVED + 2 * 8 * EACH);
                    assert_eq!(objects::acquire(Datatype, canonical), word);
                    assert_eq!(objects::intern(Datatype, canonical), word);
                    objects::release(Datatype, word);
                    assert_eq!(objects::get(Datatype, word), Some(canonical));
                    assert_eq!(objects::get(Group, word), None);
                    objects::release(Datatype, word);
                    // Another thread may have taken the place by now.
                    assert_ne!(objects::get(Datatype, word), Some(canonical));
                    assert_ne!(objects::on_backend(Datatype, word), Some(canonical));
                }
            }
        });
    }

    #[test]
    fn threads_agree_on_the_handles_of_more_requests_than_a_chunk_holds() {
        let emulated = (1..20_000).map(|n: usize| (4096 + n).wrapping_neg());
        for (canonical, word) in emulated
            .chain((1..20_000).map(|n| (1 << 40) + n * 704))
            .map(|it| (it, requests::intern(it)))
        {
            assert_eq!(
                requests::guess(word) as usize,
                canonical,
                "a few must all be found at the first look"
            );
        }
        let all = || (1..3 << (state::REQUEST_BITS - 1)).map(|n: usize| n * 704);
        let found = std::sync::OnceLock::new();
        on_8_threads(|_| {
            let words = Vec::from_iter(all().map(requests::intern));
            assert!(all().zip(&words).all(|(it, &word)| requests::get(word) == Some(it)));
            assert!(*found.get_or_init(|| words.clone()) == words);
        });
    }
}
