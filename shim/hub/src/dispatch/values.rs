//! Single values as a codec writes them.

use super::{Canonical, Codec, sentinel};
use anympi_abi::*;
use std::marker::PhantomData;

/// A canonical value that each ABI holds in a word of its own.
pub trait Value: Copy + 'static {
    type Word<A: Abi>: Word;
    /// For a handle, the canonical one that is null.
    const NULL_HANDLE: Option<Self> = None;
    const IS_REQUEST: bool = false;

    fn encode<S: Codec>(self) -> Self::Word<S::Abi>;
    fn decode<S: Codec>(word: Self::Word<S::Abi>) -> Self;

    #[inline(always)]
    fn convert<From: Codec, To: Codec>(word: Self::Word<From::Abi>) -> Self::Word<To::Abi> {
        Self::decode::<From>(word).encode::<To>()
    }

    /// The same, or `None` for what the hub must deal with before `To` sees the call.
    #[inline(always)]
    fn cross<From: Codec, To: Codec>(word: Self::Word<From::Abi>) -> Option<Self::Word<To::Abi>> {
        Some(Self::convert::<From, To>(word))
    }

    /// Encodes a value that `S` gets to keep.
    #[inline(always)]
    fn adopt<S: Codec>(self) -> Self::Word<S::Abi> {
        self.encode::<S>()
    }

    #[inline(always)]
    fn release<S: Codec>(_word: Self::Word<S::Abi>) {}
}

/// A value of kind `V` as `S` writes it.
#[repr(transparent)]
pub struct Encoded<S: Codec, V: Value>(pub V::Word<S::Abi>, PhantomData<fn(S)>);

impl<S: Codec, V: Value> Clone for Encoded<S, V> {
    #[inline(always)]
    fn clone(&self) -> Self {
        *self
    }
}

impl<S: Codec, V: Value> Copy for Encoded<S, V> {}

impl<S: Codec, V: Value> Encoded<S, V> {
    /// Marks an output, to tell afterwards whether it was written.
    pub const UNWRITTEN: Self = Self::new(Word::UNWRITTEN);

    #[inline(always)]
    pub const fn new(word: V::Word<S::Abi>) -> Self {
        Self(word, PhantomData)
    }

    #[inline(always)]
    pub fn encode(value: V) -> Self {
        Self::new(value.encode::<S>())
    }

    #[inline(always)]
    pub fn decode(self) -> V {
        V::decode::<S>(self.0)
    }

    #[inline(always)]
    pub fn convert<To: Codec>(self) -> Encoded<To, V> {
        Encoded::new(V::convert::<S, To>(self.0))
    }

    #[inline(always)]
    pub fn cross<To: Codec>(self) -> Option<Encoded<To, V>> {
        V::cross::<S, To>(self.0).map(Encoded::new)
    }
}

impl<S: Codec> Encoded<S, Code> {
    #[inline(always)]
    pub fn is_success(self) -> bool {
        self.0 == 0
    }
}

macro_rules! handles {
    ($word:ty: $($handle:ident)*) => {$(
        impl Value for $handle {
            type Word<A: Abi> = $word;
            const NULL_HANDLE: Option<Self> = Some(<Self as Handle>::NULL);
            const IS_REQUEST: bool = matches!(Self::KIND, HandleKind::Request);

            #[inline(always)]
            fn cross<From: Codec, To: Codec>(word: Self::Word<From::Abi>) -> Option<Self::Word<To::Abi>> {
                if !To::IS_BACKEND {
                    let canonical = Self::decode::<From>(word);
                    let may_be_other = To::IS_EMULATED && Self::IS_REQUEST && !From::Abi::IS_STANDARD;
                    return (!may_be_other || canonical.is_emulated()).then(|| canonical.encode::<To>());
                }
                match From::on_backend::<To::Abi>(Self::KIND, word.widen()) {
                    Some(backends) => Some(Word::truncate(backends)),
                    // The null request is no reason to leave a stub that is not direct.
                    None if !To::IS_DIRECT && Self::IS_REQUEST && word.widen() < PREDEFINED_LIMIT => Some(Self::convert::<From, To>(word)),
                    None => None,
                }
            }

            #[inline(always)]
            fn encode<S: Codec>(self) -> Self::Word<S::Abi> {
                Word::truncate(S::encode_handle(Self::KIND, self.0))
            }

            #[inline(always)]
            fn decode<S: Codec>(word: Self::Word<S::Abi>) -> Self {
                Self(S::decode_handle(Self::KIND, word.widen()))
            }

            #[inline(always)]
            fn adopt<S: Codec>(self) -> Self::Word<S::Abi> {
                Word::truncate(S::adopt_handle(Self::KIND, self.0))
            }

            #[inline(always)]
            fn release<S: Codec>(word: Self::Word<S::Abi>) {
                S::release_handle(Self::KIND, word.widen());
            }
        }
    )*};
}
handles!(A::Handle: Comm Datatype Errhandler Group Info Message Op Request Session Win);
handles!(A::File: File);

const fn flags_of<S: Codec, C: Constant>() -> Flags {
    if C::KIND.is_flags() { S::Abi::DESCRIPTION.constants(C::KIND) } else { &Pairs(&[]) }.flags()
}

#[inline(always)]
fn convert_constant<S: Codec, C: Constant>(value: i32, is_encoding: bool) -> i32 {
    let pairs = const { S::Abi::DESCRIPTION.constants(C::KIND) };
    match C::KIND.is_flags() {
        _ if const { S::IS_BACKEND && S::Abi::DESCRIPTION.has_gained(C::KIND) } => {
            S::description().constants(C::KIND).convert(value, is_encoding)
        }
        true if value == 0 => 0,
        true => const { flags_of::<S, C>() }.convert(value, is_encoding),
        false => pairs.convert(value, is_encoding),
    }
}

macro_rules! constants {
    ($($constant:ident)*) => {$(
        impl Value for $constant {
            type Word<A: Abi> = i32;

            fn encode<S: Codec>(self) -> i32 {
                convert_constant::<S, Self>(self.0, true)
            }

            fn decode<S: Codec>(word: i32) -> Self {
                Self(convert_constant::<S, Self>(word, false))
            }
        }
    )*};
}
constants!(AccessMode Assertion Binding CbSafety Combiner Comparison Distribution);
constants!(DistributionArgument LockType Order PvarClass Scope SourceOrder SplitType ThreadLevel);
constants!(Topology TypeClass Verbosity Whence);

/// Every ABI's special ranks and tags lie between this and -1.
const LOWEST_SPECIAL: i32 = -4;

/// What the special ranks or tags of one ABI are in another. A number that is special only in the
/// other becomes one that is invalid everywhere.
const fn specials(kind: ConstantKind, from: &Description, to: &Description) -> [i8; 4] {
    let (mut table, mut index) = ([LOWEST_SPECIAL as i8 - 1; 4], 0);
    while index < table.len() {
        if let Some(pair) = from.constants(kind).by_encoded(LOWEST_SPECIAL + index as i32) {
            let own = to.constants(kind).encode(pair.canonical);
            assert!(LOWEST_SPECIAL <= own && own < 0);
            table[index] = own as i8;
        }
        index += 1;
    }
    table
}

/// The bits in which two codecs' numbers for a constant differ.
pub const fn difference<A: Codec, B: Codec>(kind: ConstantKind, canonical: i32) -> i32 {
    A::Abi::DESCRIPTION.constants(kind).encode(canonical)
        ^ B::Abi::DESCRIPTION.constants(kind).encode(canonical)
}

const fn ranks_of<S: Codec>() -> &'static Pairs {
    S::Abi::DESCRIPTION.constants(Rank::KIND)
}

macro_rules! ranks_and_tags {
    ($($constant:ident)*) => {$(
        impl Value for $constant {
            type Word<A: Abi> = i32;

            #[inline(always)]
            fn encode<S: Codec>(self) -> i32 {
                Self::convert::<Canonical, S>(self.0)
            }

            #[inline(always)]
            fn decode<S: Codec>(word: i32) -> Self {
                Self(Self::convert::<S, Canonical>(word))
            }

            #[inline(always)]
            fn convert<From: Codec, To: Codec>(word: i32) -> i32 {
                if std::any::TypeId::of::<From::Abi>() == std::any::TypeId::of::<To::Abi>() {
                    return word;
                }
                let table = const {
                    &specials(Self::KIND, From::Abi::DESCRIPTION, To::Abi::DESCRIPTION)
                };
                if word >= 0 {
                    return word;
                }
                cold_path();
                // With one special value, an exchange of the two leaves all other numbers invalid.
                if const { From::Abi::DESCRIPTION.constants(Self::KIND).0.len() == 1 } {
                    return word ^ const { difference::<From, To>(Self::KIND, STANDARD.constants(Self::KIND).0[0].canonical) };
                }
                // SAFETY: the table has an entry for each special number. As constants, its values would be set up
                // in another register, which costs the way above two instructions.
                let special = |word: i32| unsafe { table.as_ptr().add((word - LOWEST_SPECIAL) as u32 as usize).read_volatile().into() };
                if word == const { ranks_of::<From>().encode(MPI_PROC_NULL.0) } {
                    return special(word);
                }
                if word == const { ranks_of::<From>().encode(MPI_ANY_SOURCE.0) } {
                    return if const { difference::<From, To>(Rank::KIND, MPI_ANY_SOURCE.0) == 0 } { word } else { special(word) };
                }
                cold_path();
                if word < LOWEST_SPECIAL { word } else { special(word) }
            }
        }
    )*};
}
ranks_and_tags!(Rank Tag);

macro_rules! sentinels {
    ($($kind:ident: $count:literal),*) => {$(
        impl Value for $kind {
            type Word<A: Abi> = usize;

            #[inline(always)]
            fn encode<S: Codec>(self) -> usize {
                Self::convert::<Canonical, S>(self.0)
            }

            #[inline(always)]
            fn decode<S: Codec>(word: usize) -> Self {
                Self(Self::convert::<S, Canonical>(word))
            }

            /// Exchanges the two codecs' values, so that what is invalid does not become a sentinel.
            #[inline(always)]
            fn convert<From: Codec, To: Codec>(word: usize) -> usize {
                let first = const { STANDARD.sentinel(SentinelKind::$kind) };
                for index in first..first + $count {
                    let (from, to) = (sentinel::<From>(index), sentinel::<To>(index));
                    // One test rules out both for a true address.
                    if word as isize <= (from as isize).max(to as isize) {
                        cold_path();
                        if word == from || word == to {
                            return word ^ from ^ to;
                        }
                    }
                }
                word
            }
        }
    )*};
}
sentinels!(CollectiveBuffer: 1, AttachedBuffer: 1, Weights: 2, ViewDisplacement: 1, Pvar: 1);

#[cfg(test)]
mod tests {
    use super::*;
    use crate::dispatch::Backend;
    use proptest::prelude::{ProptestConfig, prop_assert_eq, proptest};
    use proptest::test_runner::RngSeed;

    fn assert_specials_correspond<V: Value<Word<A> = i32> + Constant, A: Abi>() {
        let own = A::DESCRIPTION.constants(V::KIND);
        for canonical in -9..9 {
            let word = V::new(canonical).encode::<Backend<A>>();
            match own.by_canonical(canonical) {
                Some(pair) => assert_eq!(Some(word), pair.encoded, "{}", pair.name),
                None if canonical >= 0 => assert_eq!(word, canonical),
                None => {
                    assert!(word < 0 && own.by_encoded(word).is_none(), "{canonical} is special")
                }
            }
        }
    }

    #[test]
    fn only_special_ranks_and_tags_become_special() {
        assert_specials_correspond::<Rank, Mpich>();
        assert_specials_correspond::<Rank, OpenMpi>();
        assert_specials_correspond::<Tag, Mpich>();
        assert_specials_correspond::<Tag, OpenMpi>();
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..Default::default() })]

        #[test]
        fn a_displacement_is_current_on_both_sides_or_on_neither(offset in -3isize..3) {
            for word in [offset as usize, (offset - 54_278_278) as usize] {
                let crossed = ViewDisplacement::convert::<Canonical, Backend<Mpich>>(word);
                prop_assert_eq!(crossed as isize == -54_278_278, word == MPI_DISPLACEMENT_CURRENT.0);
                prop_assert_eq!(ViewDisplacement::decode::<Backend<Mpich>>(crossed).0, word);
            }
        }
    }
}
