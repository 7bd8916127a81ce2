//! A front as Fortran sees it: its constants and statuses, with every handle an integer.

use super::places::Sentinels;
use crate::dispatch::{Canonical, Codec, FrontCodec};
use crate::objects::integers::{known_handle, user_handle, user_integer};
use crate::prelude::*;
use std::marker::PhantomData;

pub trait FortranFront: FrontCodec {
    const FORTRAN_SENTINELS: Sentinels;
}

pub trait FortranCodec: FrontCodec {
    const SENTINELS: Sentinels;
}

pub struct Fortran<F>(PhantomData<fn(F)>);
pub struct InFortran<A>(PhantomData<fn(A)>);

impl<A: Abi> Abi for InFortran<A> {
    const DESCRIPTION: &'static Description = A::DESCRIPTION;
    const IS_STANDARD: bool = false;
    const CLEARS_STATUS_ERRORS: bool = A::CLEARS_STATUS_ERRORS;
    type Handle = u32;
    type File = u32;
    type Status = A::Status;
}

/// A vendor's predefined integers lie below this, unless they are its C handles.
const FEW: usize = 128;

impl<F: FortranFront> Fortran<F> {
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

impl<F: FortranFront> FrontCodec for Fortran<F> {
    const FRONT: &'static Front = F::FRONT;
}

impl<F: FortranFront> FortranCodec for Fortran<F> {
    const SENTINELS: Sentinels = F::FORTRAN_SENTINELS;
}

impl<F: FortranFront> Codec for Fortran<F> {
    type Abi = InFortran<F::Abi>;
    const KEYVAL_OFFSET: i32 = F::Abi::DESCRIPTION.fortran_keyval_offset;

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

    fn stored_sentinel(index: usize) -> usize {
        F::stored_sentinel(index)
    }
}
