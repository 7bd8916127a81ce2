//! A front as Fortran sees it: its constants and statuses, with every handle an integer.

use super::Sentinels;
use crate::front::Front;
use crate::prelude::*;
use crate::served::integers::{known_handle, user_handle, user_integer};
use crate::side::{Canonical, Side};
use std::marker::PhantomData;

pub trait FortranSide: Side {
    const SENTINELS: Sentinels;
}

pub struct Fortran<F>(PhantomData<fn(F)>);
pub struct InFortran<A>(PhantomData<fn(A)>);

impl<A: Abi> Abi for InFortran<A> {
    const DESCRIPTION: &'static Description = A::DESCRIPTION;
    const CLEARS_STATUS_ERRORS: bool = A::CLEARS_STATUS_ERRORS;
    type Handle = u32;
    type File = u32;
    type Status = A::Status;
}

/// A vendor's predefined integers lie below this, unless they are its C handles.
const FEW: usize = 128;

impl<F: Front> Fortran<F> {
    /// The canonical predefined handles by kind and integer, with 0 for what is none.
    const HANDLES: &'static [[u16; FEW]; HandleKind::ALL.len()] = &{
        let (mut table, mut rest) =
            ([[0; FEW]; HandleKind::ALL.len()], F::Abi::DESCRIPTION.handles);
        while let [named, others @ ..] = rest {
            if (named.integer as usize) < FEW {
                table[named.kind as usize][named.integer as usize] = named.canonical as u16;
            }
            rest = others;
        }
        table
    };

    const INTEGERS: &'static [i16; PREDEFINED_LIMIT] = &{
        let (mut table, mut rest) = ([-1; PREDEFINED_LIMIT], F::Abi::DESCRIPTION.handles);
        while let [named, others @ ..] = rest {
            table[named.canonical] = named.integer as i16;
            rest = others;
        }
        table
    };

    /// Whether the C handle is the integer, so that `c2f` may be a cast.
    #[inline(always)]
    fn is_as_in_c(kind: HandleKind) -> bool {
        F::Abi::DESCRIPTION.bytes_of(kind) == size_of::<c_int>()
    }

    #[inline(always)]
    fn predefined(kind: HandleKind, word: usize) -> Option<usize> {
        match word {
            ..PREDEFINED_LIMIT if F::Abi::IS_STANDARD => Some(word),
            _ => Self::HANDLES[kind as usize].get(word).map(|&canonical| canonical.into()),
        }
    }
}

impl<F: Front> FortranSide for Fortran<F> {
    const SENTINELS: Sentinels = F::FORTRAN_SENTINELS;
}

impl<F: Front> Side for Fortran<F> {
    type Abi = InFortran<F::Abi>;

    #[inline(always)]
    fn encode_handle(kind: HandleKind, canonical: usize) -> usize {
        match Self::INTEGERS.get(canonical) {
            _ if Self::is_as_in_c(kind) => F::encode_handle(kind, canonical),
            Some(&integer) => integer as usize,
            None => user_integer(kind, canonical) as usize,
        }
    }

    #[inline(always)]
    fn decode_handle(kind: HandleKind, word: usize) -> usize {
        if Self::is_as_in_c(kind) {
            return F::decode_handle(kind, word);
        }
        Self::predefined(kind, word).unwrap_or_else(|| user_handle(kind, word as c_int))
    }

    #[inline(always)]
    fn decode_user(kind: HandleKind, word: usize) -> Option<usize> {
        if Self::is_as_in_c(kind) {
            F::decode_user(kind, word)
        } else {
            known_handle(kind, word as c_int)
        }
    }

    #[inline(always)]
    fn predefined_on_backend(kind: HandleKind, word: usize) -> Option<usize> {
        if Self::is_as_in_c(kind) {
            return F::predefined_on_backend(kind, word);
        }
        Canonical::predefined_on_backend(kind, Self::predefined(kind, word)?)
    }

    #[inline(always)]
    fn guess_request(word: usize) -> (usize, isize) {
        if Self::is_as_in_c(HandleKind::Request) { F::guess_request(word) } else { (0, -1) }
    }

    #[inline(always)]
    fn adopt_user(kind: HandleKind, canonical: usize) -> usize {
        if Self::is_as_in_c(kind) {
            F::adopt_user(kind, canonical)
        } else {
            user_integer(kind, canonical) as usize
        }
    }

    #[inline(always)]
    fn adopt_handle(kind: HandleKind, canonical: usize) -> usize {
        if Self::is_as_in_c(kind) {
            F::adopt_handle(kind, canonical)
        } else {
            Self::encode_handle(kind, canonical)
        }
    }

    #[inline(always)]
    fn release_handle(kind: HandleKind, word: usize) {
        if Self::is_as_in_c(kind) {
            F::release_handle(kind, word);
        }
    }

    fn encode_code(code: Code) -> i32 {
        F::encode_code(code)
    }

    fn decode_code(word: i32) -> Code {
        F::decode_code(word)
    }

    fn encode_keyval(keyval: Keyval) -> i32 {
        F::encode_keyval(keyval)
    }

    fn decode_keyval(word: i32) -> Keyval {
        let in_c = word.wrapping_sub(F::Abi::DESCRIPTION.fortran_keyval_offset);
        let predefined = F::Abi::DESCRIPTION.constants(Keyval::KIND).by_own(in_c);
        predefined.map_or_else(|| F::decode_keyval(word), |pair| Keyval(pair.canonical))
    }

    fn stored_sentinel(index: usize) -> usize {
        F::stored_sentinel(index)
    }
}
