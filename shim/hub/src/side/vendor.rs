//! Error codes and keyvals on a vendor's front, within that vendor's ranges.

use crate::errors::codes::{self, Parts};
use crate::prelude::*;
use crate::served::keyvals::FIRST_KEYVAL;

/// A code's class is in its low byte, and the number of its message above that.
const CLASS_BITS: i32 = 8;

/// Programs of an ABI with few codes compare them with classes, so they get no more than that.
fn has_room_for_messages(abi: &Description) -> bool {
    abi.limits.err_lastcode >= 1 << (2 * CLASS_BITS)
}

pub fn encode_code(abi: &Description, code: Code) -> i32 {
    match Parts::of(code) {
        Parts::User(index) => (abi.limits.err_lastcode + 1 + index) as i32,
        Parts::Message(class, slot) if has_room_for_messages(abi) => {
            codes::own_class(abi, class) | (slot as i32) << CLASS_BITS
        }
        Parts::Message(class, _) | Parts::Class(class) => codes::own_class(abi, class),
        Parts::Invalid => -1,
    }
}

pub fn decode_code(abi: &Description, word: i32) -> Code {
    let Ok(number) = usize::try_from(word) else { return Parts::Invalid.code() };
    let class = abi.constants(ConstantKind::Code).by_own(word & ((1 << CLASS_BITS) - 1));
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

/// `first` is the vendor's lowest keyval for users.
pub fn encode_keyval(abi: &Description, first: i32, keyval: Keyval) -> i32 {
    match keyval.0.checked_sub(FIRST_KEYVAL) {
        Some(index @ 0..) => first.wrapping_add(index),
        _ => abi.encode(ConstantKind::Keyval, keyval.0),
    }
}

pub fn decode_keyval(abi: &Description, first: i32, word: i32) -> Keyval {
    match (abi.constants(ConstantKind::Keyval).by_own(word), word.wrapping_sub(first)) {
        (Some(predefined), _) => Keyval(predefined.canonical),
        (None, index @ 0..0x0100_0000) => Keyval(FIRST_KEYVAL + index),
        _ => Keyval(-1),
    }
}

/// The methods of [`super::Side`] that all vendor fronts have alike. The vendor's keyvals for users
/// start at `$first_keyval`.
#[macro_export]
macro_rules! vendor_methods {
    ($predefined:ident, $description:expr, $first_keyval:expr) => {
        #[inline(always)]
        fn predefined_on_backend(kind: $crate::abi::HandleKind, word: usize) -> Option<usize> {
            $predefined.on_backend(kind, word)
        }

        unsafe fn note_backends_handles() {
            // SAFETY: other threads may not use MPI's objects before init returns.
            unsafe { $predefined.settle(|table| table.link_to_backend()) };
        }

        fn encode_code(code: $crate::abi::Code) -> i32 {
            $crate::side::encode_code(&$description, code)
        }

        fn decode_code(word: i32) -> $crate::abi::Code {
            $crate::side::decode_code(&$description, word)
        }

        fn encode_keyval(keyval: $crate::abi::Keyval) -> i32 {
            $crate::side::encode_keyval(&$description, $first_keyval, keyval)
        }

        fn decode_keyval(word: i32) -> $crate::abi::Keyval {
            $crate::side::decode_keyval(&$description, $first_keyval, word)
        }
    };
}

#[cfg(test)]
mod tests {
    use super::*;
    use proptest::prelude::{ProptestConfig, prop_assert, prop_assert_eq, proptest};
    use proptest::test_runner::RngSeed;

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..Default::default() })]

        #[test]
        fn messages_survive_where_there_is_room(class in 1..60, slot in 16usize..255) {
            let code = Parts::Message(Code(class), slot).code();
            prop_assert_eq!(decode_code(&MPICH, encode_code(&MPICH, code)), code);
            prop_assert_eq!(decode_code(&OPENMPI, encode_code(&OPENMPI, code)), Code(class));
        }

        #[test]
        fn user_codes_lie_above_the_last_code(index in 0usize..1 << 20) {
            for abi in [&MPICH, &OPENMPI] {
                let (code, last) = (Parts::User(index).code(), abi.limits.err_lastcode as i32);
                prop_assert!(encode_code(abi, code) > last);
                prop_assert_eq!(decode_code(abi, encode_code(abi, code)), code);
            }
        }

        #[test]
        fn user_keyvals_come_back(index in 0..1 << 20) {
            for (abi, first) in [(&MPICH, 0xa440_0000_u32 as i32), (&OPENMPI, 12)] {
                let keyval = Keyval(FIRST_KEYVAL + index);
                prop_assert_eq!(decode_keyval(abi, first, encode_keyval(abi, first, keyval)), keyval);
            }
        }
    }
}
