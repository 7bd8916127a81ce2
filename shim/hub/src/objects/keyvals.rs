//! Keyvals and their callbacks.
//!
//! A canonical keyval is the position of the backend's number in a list. An entry is never removed,
//! since callbacks outlive the free of their keyval; it is replaced when the backend reuses the number.

use super::attributes;
use crate::dispatch::{CallbackHandle, Codec, Value};
use crate::errors::handlers::hand_to_backend;
use crate::prelude::*;
use crate::support::Words;
use std::cell::Cell;
use std::sync::{PoisonError, RwLock, RwLockReadGuard, RwLockWriteGuard};

pub const FIRST_KEYVAL: i32 = STANDARD.first_keyval;

/// Those that have been set on `MPI_COMM_SELF`, in order.
pub static SET_ON_SELF: Lock<Vec<Keyval>> = Lock::new(Vec::new());

/// The standard ABI's predefined callbacks are these numbers, and MPICH's null ones too.
const DO_NOTHING: Callback = Callback(0);
const DUPLICATE: Callback = Callback(1);

#[derive(Clone, Copy, Default)]
struct Entry {
    copy: Callback,
    delete: Callback,
    extra_state: usize,
    front: Option<&'static Front>,
}

struct Keyvals {
    entries: Vec<Entry>,
    positions: Map<c_int, usize>,
}

static KEYVALS: RwLock<Keyvals> = RwLock::new(Keyvals { entries: Vec::new(), positions: map() });

/// The backend's numbers by position, to be read without a lock. A bit above each shows that it is set.
static NUMBERS: Words = Words::new();

fn number_at(position: usize) -> Option<c_int> {
    Some(NUMBERS.get(position)).filter(|&word| word != 0).map(|word| word as c_int)
}

fn keyvals() -> RwLockReadGuard<'static, Keyvals> {
    KEYVALS.read().unwrap_or_else(PoisonError::into_inner)
}

fn keyvals_mut() -> RwLockWriteGuard<'static, Keyvals> {
    KEYVALS.write().unwrap_or_else(PoisonError::into_inner)
}

fn position(keyval: Keyval) -> usize {
    keyval.0.wrapping_sub(FIRST_KEYVAL) as usize
}

fn to_front(abi: &Description, keyval: Keyval) -> i32 {
    match keyval.0.checked_sub(FIRST_KEYVAL) {
        _ if abi.is_standard => keyval.0,
        Some(index @ 0..) => abi.first_keyval.wrapping_add(index),
        _ => abi.encode(ConstantKind::Keyval, keyval.0),
    }
}

impl Value for Keyval {
    type Word<A: Abi> = i32;

    fn encode<S: Codec>(self) -> i32 {
        let abi = S::Abi::DESCRIPTION;
        if !S::IS_BACKEND {
            return to_front(abi, self);
        }
        let made = || number_at(position(self));
        let number =
            abi.constants(Self::KIND).by_canonical(self.0).map_or_else(made, |it| it.encoded);
        number.unwrap_or_else(|| abi.encode(Self::KIND, MPI_KEYVAL_INVALID.0))
    }

    /// The other predefined attributes have values that need converting.
    #[inline(always)]
    fn cross<From: Codec, To: Codec>(word: i32) -> Option<i32> {
        let [ours, theirs] = const {
            [
                From::Abi::DESCRIPTION.constants(Self::KIND).encode(MPI_TAG_UB.0),
                To::Abi::DESCRIPTION.constants(Self::KIND).encode(MPI_TAG_UB.0),
            ]
        };
        match word {
            _ if !To::IS_DIRECT => Some(Self::convert::<From, To>(word)),
            _ if word == ours => Some(theirs),
            _ => number_at(word.wrapping_sub(From::Abi::DESCRIPTION.first_keyval) as u32 as usize),
        }
    }

    fn decode<S: Codec>(word: i32) -> Self {
        let (abi, constants) = (S::Abi::DESCRIPTION, S::Abi::DESCRIPTION.constants(Self::KIND));
        match (constants.by_encoded(word), word.wrapping_sub(abi.first_keyval)) {
            (Some(predefined), _) => Self(predefined.canonical),
            _ if S::IS_BACKEND => by_number(word),
            (None, index @ 0..0x0100_0000) => Self(FIRST_KEYVAL + index),
            _ => Self(-1),
        }
    }
}

fn by_number(number: c_int) -> Keyval {
    let Keyvals { entries, positions } = &mut *keyvals_mut();
    let position = *positions.entry(number).or_insert_with(|| {
        entries.push(Entry::default());
        // SAFETY: the lock is held.
        unsafe { NUMBERS.set(entries.len() - 1, number as u32 as usize | 1 << 32) };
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
    let copy = output(|copy| MPI.comm_dup(comm, copy));
    IS_COPYING_FOR_HUB.set(false);
    copy
}

/// What a callback needs: the entry, and the object and keyval as the front has them.
fn context<H: Handle>(
    object: usize,
    number: c_int,
) -> (Entry, &'static Front, CallbackHandle, c_int) {
    let keyval = by_number(number);
    let entry = keyvals().entries[position(keyval)];
    let front = entry.front.expect("the keyval was made here");
    let object = CallbackHandle::new(front, H::KIND, backend().handle_in(H::KIND, object));
    (entry, front, object, to_front(front.abi, keyval))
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
    let (entry, front, object, keyval) = context::<H>(object, number);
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
                return hand_to_backend(front, code);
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
        let keyval = by_number(number);
        SET_ON_SELF.lock().retain(|&set| set != keyval);
    }
    let (entry, front, object, keyval) = context::<H>(object, number);
    let code = match entry.delete {
        DO_NOTHING => 0,
        function => {
            transmute::<Callback, Deleter>(function)(object.word, keyval, value, entry.extra_state)
        }
    };
    if code == 0 {
        attributes::release(value);
    }
    hand_to_backend(front, code)
}

pub unsafe fn create<H: Handle>(
    front: &'static Front,
    copier: Callback,
    deleter: Callback,
    keyval: &mut Keyval,
    extra_state: *mut c_void,
) -> Result {
    let ours = (Callback(copy::<H> as Copier as usize), Callback(delete::<H> as Deleter as usize));
    match H::KIND {
        HandleKind::Comm => MPI.comm_create_keyval(ours.0, ours.1, keyval, null_mut()),
        HandleKind::Win => MPI.win_create_keyval(ours.0, ours.1, keyval, null_mut()),
        _ => MPI.type_create_keyval(ours.0, ours.1, keyval, null_mut()),
    }?;
    let entry = &mut keyvals_mut().entries[position(*keyval)];
    (entry.copy, entry.delete, entry.extra_state) = (copier, deleter, extra_state.addr());
    entry.front = Some(front);
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;
    use proptest::prelude::{ProptestConfig, prop_assert_eq, proptest};

    struct Plain<A>(std::marker::PhantomData<fn(A)>);

    impl<A: Abi> Codec for Plain<A> {
        type Abi = A;
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: proptest::test_runner::RngSeed::Fixed(1), ..Default::default() })]

        #[test]
        fn user_keyvals_come_back(index in 0..1 << 20) {
            let keyval = Keyval(FIRST_KEYVAL + index);
            prop_assert_eq!(Keyval::decode::<Plain<Mpich>>(keyval.encode::<Plain<Mpich>>()), keyval);
            prop_assert_eq!(Keyval::decode::<Plain<OpenMpi>>(keyval.encode::<Plain<OpenMpi>>()), keyval);
        }
    }
}
