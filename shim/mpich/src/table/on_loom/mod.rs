//! The table once more, in each order in which threads can run.

#![allow(dead_code, clippy::duplicate_mod)]

#[path = "../objects.rs"]
mod objects;
#[path = "../requests.rs"]
mod requests;
mod state;

use anympi_hub::abi::HandleKind::{self, Datatype, Group};
use loom::thread::spawn;
use objects::{acquire, get, recent, release};

/// Runs both in every order, after the datatype 0x1000 has been entered, and gives them its handle.
fn race(prepare: fn(u32), one: fn(u32), other: fn(u32)) {
    loom::model(move || {
        let word = acquire(Datatype, 0x1000);
        prepare(word);
        let thread = spawn(move || other(word));
        one(word);
        thread.join().unwrap();
    });
}

fn assert_enters(kind: HandleKind, canonical: usize) {
    assert_eq!(get(kind, acquire(kind, canonical)), Some(canonical));
}

#[test]
fn lookups_hold_while_the_table_grows() {
    let look = |word| {
        assert_eq!(get(Datatype, word), Some(0x1000));
        assert_eq!(objects::intern(Datatype, 0x1000), word);
    };
    race(drop, look, |_| [0x2000, 0x3000].into_iter().for_each(|it| assert_enters(Datatype, it)));
}

/// The backend frees an object before its entry is released, and may use its address at once.
#[test]
fn an_address_may_be_used_again_before_its_entry_is_released() {
    race(drop, |word| release(Datatype, word), |_| assert_enters(Datatype, 0x1000));
    race(drop, |word| release(Datatype, word), |_| assert_enters(Group, 0x1000));
}

#[test]
fn a_released_place_goes_to_its_old_address_or_to_a_new_one_but_not_to_both() {
    let (old, new) = (|_| assert_enters(Datatype, 0x1000), |_| assert_enters(Datatype, 0x2000));
    race(|word| release(Datatype, word), old, new);
}

#[test]
fn released_places_are_used_again() {
    loom::model(|| {
        let first = acquire(Datatype, 0x1000);
        for address in (0x1010..0x1100).step_by(16) {
            release(Datatype, first);
            assert_eq!((recent(Datatype, address - 16), get(Datatype, first)), (None, None));
            assert_eq!(acquire(Datatype, address), first);
        }
    });
}

#[test]
fn threads_agree_on_the_handles_of_requests_that_collide() {
    loom::model(|| {
        let thread = spawn(|| [0x2000, 0x1000].map(requests::intern));
        let [one, other] = [0x1000, 0x2000].map(requests::intern);
        assert_eq!([one, other].map(requests::get), [Some(0x1000), Some(0x2000)]);
        assert_eq!(thread.join().unwrap(), [other, one]);
    });
}
