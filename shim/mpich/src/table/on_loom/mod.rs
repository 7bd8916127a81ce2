//! The table once more, in each order in which threads can run.

#![allow(dead_code, clippy::duplicate_mod)]

#[path = "../indices.rs"]
mod indices;
mod state;

use super::ledger::Key;
use anympi_hub::abi::HandleKind::{Datatype, Request};
use indices::*;
use loom::thread::spawn;

/// Runs both in every order, after `first` has been entered, and gives them its index.
fn race(first: Key, one: fn(usize), other: fn(usize)) {
    loom::model(move || {
        let index = acquire(first);
        let thread = spawn(move || other(index));
        one(index);
        thread.join().unwrap();
    });
}

fn assert_found(index: usize, canonical: usize) {
    assert_eq!(get(index as u32), Some(canonical));
}

#[test]
fn lookups_hold_while_the_table_grows() {
    let look = |index| {
        assert_found(index, 0x1000);
        assert_found(intern(Key::new(Request, 0x2000)), 0x2000);
        assert_eq!(intern(Key::new(Datatype, 0x1000)), index);
    };
    race(Key::new(Datatype, 0x1000), look, |_| {
        [0x2000, 0x3000].into_iter().for_each(|new| {
            assert_found(intern(Key::new(Request, new)), new);
        });
    });
}

/// The backend frees an object before its entry is released, and may use its address at once.
#[test]
fn an_address_may_be_used_again_before_its_entry_is_released() {
    let freed = Key::new(Datatype, 0x1000);
    race(freed, release, |_| assert_found(intern(Key::new(Request, 0x1000)), 0x1000));
    race(freed, release, |_| assert_found(acquire(Key::new(Datatype, 0x1000)), 0x1000));
}

#[test]
fn released_places_are_used_again() {
    loom::model(|| {
        for address in (0x1000..0x1100).step_by(16) {
            let key = Key::new(Datatype, address);
            assert_eq!(acquire(key), 1);
            release(1);
            assert_eq!((recent(key), get(1)), (None, Some(0)));
        }
    });
}
