//! Canonical error codes. A backend's code becomes one of ours with the same class and message, since
//! MPICH's exceed `MPI_ERR_LASTCODE`. The program's own classes and codes never reach the backend.

use super::texts;
use crate::dispatch::{BACKEND, Codec, Entry, Value};
use crate::prelude::*;
use crate::support::Slab;
use std::ops::Range;

const CLASSES: usize = 64;
/// A code is `class + CLASSES * slot`. The tool interface's classes lie below these slots.
const SLOTS: Range<usize> = 16..255;
const FIRST_USER_CODE: usize = STANDARD.limits.err_lastcode + 1;

/// What a code is made of.
#[derive(Clone, Copy)]
pub enum Parts {
    Class(Code),
    Message(Code, usize),
    /// Counts from 0.
    User(usize),
    Invalid,
}

fn is_class(code: Code) -> bool {
    STANDARD.constants(ConstantKind::Code).by_canonical(code.0).is_some()
}

pub fn is_tool_class(class: Code) -> bool {
    class.0 >= CLASSES as i32
}

impl Parts {
    pub fn of(code: Code) -> Self {
        let Ok(number) = usize::try_from(code.0) else { return Self::Invalid };
        let (class, slot) = (Code((number % CLASSES) as i32), number / CLASSES);
        match number.checked_sub(FIRST_USER_CODE) {
            Some(index) => Self::User(index),
            None if is_class(code) => Self::Class(code),
            None if SLOTS.contains(&slot) && class.0 > 0 && is_class(class) => {
                Self::Message(class, slot)
            }
            None => Self::Invalid,
        }
    }

    pub fn code(self) -> Code {
        let number = match self {
            Self::Class(class) => return class,
            Self::Message(class, slot) if SLOTS.contains(&slot) && !is_tool_class(class) => {
                class.0 as usize + CLASSES * slot
            }
            Self::User(index) => FIRST_USER_CODE + index,
            _ => usize::MAX,
        };
        Code(number.try_into().unwrap_or(-1))
    }
}

/// The latest messages of one class. The oldest gives way, as in MPICH.
#[derive(Default)]
struct Messages {
    texts: Vec<String>,
    written: usize,
    latest: usize,
}

static MESSAGES: Lock<Map<Code, Messages>> = Lock::new(map());

/// A class or code that the program has added.
pub struct UserCode {
    pub class: Code,
    pub text: Option<CString>,
    /// For a class, how many codes it has.
    pub codes: usize,
}

pub static USER_CODES: Lock<Slab<UserCode>> = Lock::new(Slab::new());

pub fn with_message(class: Code, message: String) -> Code {
    // Programs compare these two with `==`.
    if is_tool_class(class) || [MPI_ERR_IN_STATUS, MPI_ERR_PENDING].contains(&class) {
        return class;
    }
    let mut all = MESSAGES.lock();
    let messages = all.entry(class).or_default();
    messages.latest =
        messages.texts.iter().position(|text| *text == message).unwrap_or_else(|| {
            let index = messages.written % SLOTS.len();
            messages.texts.resize(messages.texts.len().max(index + 1), String::new());
            messages.texts[index] = message;
            messages.written += 1;
            index
        });
    Parts::Message(class, SLOTS.start + messages.latest).code()
}

pub fn class_of(code: Code) -> Option<Code> {
    match Parts::of(code) {
        Parts::Class(class) | Parts::Message(class, _) => Some(class),
        Parts::User(index) => USER_CODES.lock().get(index).map(|user| user.class),
        Parts::Invalid => None,
    }
}

/// The code of a class's latest message, for a front whose codes cannot say which it is.
pub fn latest_of(class: Code) -> Code {
    let latest = MESSAGES.lock().get(&class).map(|messages| messages.latest);
    latest.map_or(class, |index| Parts::Message(class, SLOTS.start + index).code())
}

pub fn bytes_of_text(code: Code) -> Vec<u8> {
    let class = match Parts::of(code) {
        Parts::User(index) => {
            let text = USER_CODES.lock().get(index).and_then(|user| user.text.clone());
            return text.unwrap_or_default().into_bytes();
        }
        Parts::Message(class, slot) => {
            let all = MESSAGES.lock();
            match all.get(&class).and_then(|messages| messages.texts.get(slot - SLOTS.start)) {
                Some(message) => return format!("{}: {message}", texts::name(class)).into(),
                None => class,
            }
        }
        Parts::Class(class) => class,
        Parts::Invalid => return format!("unknown error code {}", code.0).into(),
    };
    format!("{}: {}", texts::name(class), texts::meaning(class)).into()
}

pub fn text(code: Code) -> String {
    String::from_utf8_lossy(&bytes_of_text(code)).into()
}

/// An ABI's number for a predefined class, or for the nearest that it has.
pub fn class_number(abi: &Description, class: Code) -> i32 {
    let number = |class: Code| abi.constants(ConstantKind::Code).by_canonical(class.0)?.encoded;
    let is_tool = is_class(class) && is_tool_class(class);
    number(class).or(number(if is_tool { MPI_T_ERR_INVALID } else { MPI_ERR_OTHER })).unwrap_or(-1)
}

/// On a vendor's front, a code's class is in its low byte, and the number of its message above that.
const CLASS_BITS: i32 = 8;

/// Programs of an ABI with few codes compare them with classes, so they get no more than that.
fn has_room_for_messages(abi: &Description) -> bool {
    abi.limits.err_lastcode >= 1 << (2 * CLASS_BITS)
}

pub fn to_front(abi: &Description, code: Code) -> i32 {
    match Parts::of(code) {
        _ if abi.is_standard => code.0,
        Parts::User(index) => (abi.limits.err_lastcode + 1 + index) as i32,
        Parts::Message(class, slot) if has_room_for_messages(abi) => {
            class_number(abi, class) | (slot as i32) << CLASS_BITS
        }
        Parts::Message(class, _) | Parts::Class(class) => class_number(abi, class),
        Parts::Invalid => -1,
    }
}

pub fn from_front(abi: &Description, word: i32) -> Code {
    if abi.is_standard {
        return Code(word);
    }
    let Ok(number) = usize::try_from(word) else { return Parts::Invalid.code() };
    let class = abi.constants(ConstantKind::Code).by_encoded(word & ((1 << CLASS_BITS) - 1));
    let parts = match (class, number >> CLASS_BITS) {
        _ if number > abi.limits.err_lastcode => Parts::User(number - abi.limits.err_lastcode - 1),
        (Some(class), 0) => Parts::Class(Code(class.canonical)),
        (Some(class), slot) => Parts::Message(Code(class.canonical), slot),
        // The vendor has classes of its own, for its extensions.
        (None, 0) => Parts::Class(MPI_ERR_UNKNOWN),
        (None, _) => Parts::Invalid,
    };
    parts.code()
}

pub fn to_backend(code: Code) -> i32 {
    class_number(backend().abi(), class_of(code).unwrap_or(MPI_ERR_OTHER))
}

pub fn from_backend(word: i32) -> Code {
    type Class = unsafe extern "C" fn(c_int, *mut c_int) -> c_int;
    type Text = unsafe extern "C" fn(c_int, *mut u8, *mut c_int) -> c_int;
    let classes = backend().abi().constants(ConstantKind::Code);
    if let Some(class) = classes.by_encoded(word) {
        return Code(class.canonical);
    }
    let (mut class, mut text) = (-1, [0; STANDARD.limits.max_error_string + 1]);
    // SAFETY: every ABI has these signatures, and none has longer strings.
    unsafe {
        transmute::<Entry, Class>(BACKEND.entry(Function::ErrorClass))(word, &mut class);
        transmute::<Entry, Text>(BACKEND.entry(Function::ErrorString))(
            word,
            text.as_mut_ptr(),
            &mut 0,
        );
    }
    let class = classes.by_encoded(class).map(|class| Code(class.canonical));
    let text = CStr::from_bytes_until_nul(&text).unwrap_or_default().to_string_lossy();
    with_message(class.filter(|&class| class != MPI_SUCCESS).unwrap_or(MPI_ERR_OTHER), text.into())
}

impl Value for Code {
    type Word<A: Abi> = i32;

    fn encode<S: Codec>(self) -> i32 {
        if S::IS_BACKEND { to_backend(self) } else { to_front(S::Abi::DESCRIPTION, self) }
    }

    fn decode<S: Codec>(word: i32) -> Self {
        if S::IS_BACKEND { from_backend(word) } else { from_front(S::Abi::DESCRIPTION, word) }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use proptest::prelude::{ProptestConfig, prop_assert, prop_assert_eq, proptest};
    use proptest::test_runner::RngSeed;

    #[test]
    fn codes_keep_class_and_message_below_the_last_code() {
        for number in 0..1000 {
            let code = with_message(MPI_ERR_ABI, format!("cause {number}"));
            assert!(code.0 as usize <= STANDARD.limits.err_lastcode);
            assert_eq!(class_of(code), Some(MPI_ERR_ABI));
            assert_eq!(text(code), format!("MPI_ERR_ABI: cause {number}"));
            assert_eq!(latest_of(MPI_ERR_ABI), code);
        }
        assert_eq!(MESSAGES.lock()[&MPI_ERR_ABI].texts.len(), SLOTS.len());
    }

    #[test]
    fn every_class_has_a_meaning_of_its_own() {
        let classes = STANDARD.constants(ConstantKind::Code).0;
        let meanings = classes.iter().map(|class| texts::meaning(Code(class.canonical)));
        assert_eq!(meanings.collect::<std::collections::HashSet<_>>().len(), classes.len());
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..Default::default() })]

        #[test]
        fn messages_survive_where_there_is_room(class in 1..60, slot in 16usize..255) {
            let code = Parts::Message(Code(class), slot).code();
            prop_assert_eq!(from_front(&MPICH, to_front(&MPICH, code)), code);
            prop_assert_eq!(from_front(&OPENMPI, to_front(&OPENMPI, code)), Code(class));
        }

        #[test]
        fn user_codes_lie_above_the_last_code(index in 0usize..1 << 20) {
            for abi in [&MPICH, &OPENMPI] {
                let (code, last) = (Parts::User(index).code(), abi.limits.err_lastcode as i32);
                prop_assert!(to_front(abi, code) > last);
                prop_assert_eq!(from_front(abi, to_front(abi, code)), code);
            }
        }
    }
}
