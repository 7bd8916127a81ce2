//! The hub's tables that are read without a lock, in each order in which threads can run and memory can be seen.

#![allow(dead_code, unsafe_op_in_unsafe_fn)]

#[path = "../../src/dispatch/demands.rs"]
mod demands;
#[path = "../../src/dispatch/exports.rs"]
mod exports;
mod support;

use anympi_hub::dispatch::Entry;
use demands::Demand;
use loom::sync::Arc;
use loom::thread::spawn;
use support::atomic::{AtomicPtr, Ordering};

/// Emulated requests and keyvals are found in such an array.
#[test]
fn words_stay_readable_while_their_array_grows() {
    loom::model(|| {
        let words = Arc::new(support::words());
        // SAFETY, for both: the writers take turns.
        unsafe { words.set(0, 7) };
        let writer = spawn({
            let words = words.clone();
            move || unsafe { words.set(16, 9) }
        });
        assert_eq!(words.get(0), 7);
        assert!([0, 9].contains(&words.get(16)));
        writer.join().unwrap();
        assert_eq!((words.get(0), words.get(16)), (7, 9));
    });
}

const FIRST_CALL: usize = 1;
const UNCHECKED: usize = 2;
const CHECKED: usize = 3;

/// The stub that a call through the one export gets to.
fn call(table: &'static [AtomicPtr<()>]) -> usize {
    let stub = || if Demand::Errors.is_made() { CHECKED } else { UNCHECKED };
    match table[0].load(Ordering::Acquire).addr() {
        FIRST_CALL => exports::publish_exports(table, || vec![Entry(stub() as _)])[0].0.addr(),
        found => found,
    }
}

#[test]
fn no_call_misses_a_demand_that_has_been_made() {
    loom::model(|| {
        let table = &*vec![AtomicPtr::new(FIRST_CALL as _)].leak();
        let work = move || {
            call(table);
            Demand::Errors.make();
            assert_eq!(call(table), CHECKED);
        };
        let other = spawn(work);
        work();
        other.join().unwrap();
    });
}
