//! Keyvals and their callbacks.
//!
//! A canonical keyval is the position of the backend's number in a list. An entry is never removed,
//! since callbacks outlive the free of their keyval; it is replaced when the backend reuses the number.

use crate::errors::handlers::hand_to_backend;
use crate::fortran::attributes;
use crate::prelude::*;
use crate::shared::{Map, map};
use crate::side::Loan;
use std::cell::Cell;
use std::sync::{PoisonError, RwLock, RwLockReadGuard, RwLockWriteGuard};

pub const FIRST_KEYVAL: i32 = 1024;

/// The standard ABI's predefined callbacks are these numbers, and MPICH's null ones too.
const DO_NOTHING: Callback = Callback(0);
const DUPLICATE: Callback = Callback(1);

#[derive(Clone, Copy, Default)]
struct Entry {
    number: c_int,
    copy: Callback,
    delete: Callback,
    extra_state: usize,
}

struct Keyvals {
    entries: Vec<Entry>,
    positions: Map<c_int, usize>,
}

static KEYVALS: RwLock<Keyvals> = RwLock::new(Keyvals { entries: Vec::new(), positions: map() });

fn keyvals() -> RwLockReadGuard<'static, Keyvals> {
    KEYVALS.read().unwrap_or_else(PoisonError::into_inner)
}

fn keyvals_mut() -> RwLockWriteGuard<'static, Keyvals> {
    KEYVALS.write().unwrap_or_else(PoisonError::into_inner)
}

fn position(keyval: Keyval) -> usize {
    keyval.0.wrapping_sub(FIRST_KEYVAL) as usize
}

/// The backend's number for a keyval that is not predefined.
pub fn number(keyval: Keyval) -> Option<c_int> {
    keyvals().entries.get(position(keyval)).map(|entry| entry.number)
}

pub fn by_number(number: c_int) -> Keyval {
    let Keyvals { entries, positions } = &mut *keyvals_mut();
    let position = *positions.entry(number).or_insert_with(|| {
        entries.push(Entry { number, ..Entry::default() });
        entries.len() - 1
    });
    Keyval(FIRST_KEYVAL + position as i32)
}

thread_local! {
    static IS_COPYING_FOR_HUB: Cell<bool> = const { Cell::new(false) };
}

/// Duplicates a communicator for the hub's use, without the program's attributes.
pub fn duplicate_bare(comm: Comm) -> Result<Comm> {
    IS_COPYING_FOR_HUB.set(true);
    let copy = crate::argument::output(|copy| BACKEND.comm_dup(comm, copy));
    IS_COPYING_FOR_HUB.set(false);
    copy
}

/// What a callback needs: the entry, and the object and keyval as the front has them.
fn context<H: Handle>(object: usize, number: c_int) -> (Entry, Loan, c_int) {
    let keyval = by_number(number);
    let entry = keyvals().entries[position(keyval)];
    (entry, Loan::new(H::KIND, backend().handle_in(H::KIND, object)), front().keyval_out(keyval))
}

type Copier = unsafe extern "C" fn(usize, c_int, usize, usize, *mut usize, *mut c_int) -> c_int;
type Deleter = unsafe extern "C" fn(usize, c_int, usize, usize) -> c_int;

unsafe extern "C" fn copy<H: Handle>(
    object: usize,
    number: c_int,
    _: usize,
    value: usize,
    copied: *mut usize,
    flag: *mut c_int,
) -> c_int {
    let (entry, object, keyval) = context::<H>(object, number);
    match entry.copy {
        _ if IS_COPYING_FOR_HUB.get() => *flag = 0,
        DO_NOTHING => *flag = 0,
        DUPLICATE => (*copied, *flag) = (value, 1),
        function => {
            let function = transmute::<Callback, Copier>(function);
            let code = function(object.word, keyval, entry.extra_state, value, copied, flag);
            // Open MPI takes only 1 for true.
            *flag = (*flag != 0).into();
            if code != 0 {
                return hand_to_backend(code);
            }
        }
    }
    if *flag != 0 {
        attributes::retain(*copied);
    }
    0
}

unsafe extern "C" fn delete<H: Handle>(
    object: usize,
    number: c_int,
    value: usize,
    _: usize,
) -> c_int {
    if backend().handle_in(H::KIND, object) == MPI_COMM_SELF.0 {
        super::lifecycle::forget_attribute_of_self(by_number(number));
    }
    let (entry, object, keyval) = context::<H>(object, number);
    let code = match entry.delete {
        DO_NOTHING => 0,
        function => {
            transmute::<Callback, Deleter>(function)(object.word, keyval, value, entry.extra_state)
        }
    };
    if code == 0 {
        attributes::release(value);
    }
    hand_to_backend(code)
}

pub unsafe fn create<H: Handle>(
    copier: Callback,
    deleter: Callback,
    keyval: &mut Keyval,
    extra_state: *mut c_void,
) -> Result {
    let ours = (Callback(copy::<H> as Copier as usize), Callback(delete::<H> as Deleter as usize));
    match H::KIND {
        HandleKind::Comm => BACKEND.comm_create_keyval(ours.0, ours.1, keyval, null_mut()),
        HandleKind::Win => BACKEND.win_create_keyval(ours.0, ours.1, keyval, null_mut()),
        _ => BACKEND.type_create_keyval(ours.0, ours.1, keyval, null_mut()),
    }?;
    let entry = &mut keyvals_mut().entries[position(*keyval)];
    (entry.copy, entry.delete, entry.extra_state) = (copier, deleter, extra_state.addr());
    Ok(())
}

macro_rules! creators {
    ($($name:ident: $object:ty),*) => {$(
        pub unsafe fn $name(
            copier: Callback,
            deleter: Callback,
            keyval: &mut Keyval,
            extra_state: *mut c_void,
        ) -> Result {
            create::<$object>(copier, deleter, keyval, extra_state)
        }
    )*};
}
creators!(comm_create_keyval: Comm, type_create_keyval: Datatype, win_create_keyval: Win);
