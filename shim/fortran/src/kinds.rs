//! The kinds of value that may differ between Fortran and C.

use crate::binding::{Binding, Int, StatusInC};
use crate::{front, handles, sentinels, wide_integers};
use anympi_abi::{self as abi, Abi, ConstantKind, Handle, HandleKind, Word};
use anympi_bridge::blocks::Modules;
use std::slice::{from_raw_parts, from_raw_parts_mut};

pub use abi::{Comm, Datatype, Errhandler, File, Group, Info, Message, Op, Request, Session, Win};

pub trait Kind<B: Binding> {
    type Fortran: Copy;
    type C: Copy;
    /// Whether C can work on Fortran's variable itself.
    const IS_ALIKE: bool;
    /// Marks an output, to tell afterwards whether it was written. Without it, all is copied both ways.
    const UNWRITTEN: Option<Self::C>;

    unsafe fn to_c(value: Self::Fortran) -> Self::C;
    unsafe fn from_c(value: Self::C) -> Self::Fortran;
    fn is_written(value: Self::C) -> bool;

    /// A short way for the usual output, which no unwritten one takes.
    #[inline(always)]
    fn quickly_from_c(_value: Self::C) -> Option<Self::Fortran> {
        None
    }

    /// Two short ways for whole arrays, which say whether they have applied.
    #[inline(always)]
    unsafe fn all_to_c(_from: *const Self::Fortran, _to: *mut Self::C, _length: usize) -> bool {
        false
    }

    #[inline(always)]
    unsafe fn all_from_c(_from: *const Self::C, _to: *mut Self::Fortran, _length: usize) -> bool {
        false
    }
}

macro_rules! numbers {
    ($($(#[$doc:meta])* $name:ident: $c:ty, $is_alike:expr, $to_c:expr, $from_c:expr;)*) => {$(
        $(#[$doc])*
        pub struct $name;

        impl<B: Binding> Kind<B> for $name {
            type Fortran = B::Int;
            type C = $c;
            const IS_ALIKE: bool = $is_alike && !B::Int::IS_WIDE;
            const UNWRITTEN: Option<$c> = Some(<$c>::MIN);

            #[inline(always)]
            unsafe fn to_c(value: B::Int) -> $c {
                $to_c(value.into())
            }

            #[inline(always)]
            unsafe fn from_c(value: $c) -> B::Int {
                B::Int::truncate($from_c(value as i64))
            }

            #[inline(always)]
            fn is_written(value: $c) -> bool {
                value != <$c>::MIN
            }
        }
    )*};
}
numbers! {
    Integer: i32, true, |it: i64| it as i32, |it| it;
    /// A part of a datatype, which would be another if it were cut short.
    Exact: i32, true, exact, |it| it;
    Logical: i32, false, |it: i64| i32::from(it != 0), |it| i64::from(it != 0);
    /// Fortran counts from 1. `MPI_UNDEFINED` stays as it is.
    Index: i32, false, |it: i64| it as i32, |it: i64| it + i64::from(it >= 0);
    /// MPI-1's addresses are default integers.
    NarrowAddress: isize, false, |it: i64| it as isize, |it| it;
    Keyval: i32, false, |it: i64| keyval::<B>(it as i32), |it| it;
}

#[inline(always)]
fn exact(value: i64) -> i32 {
    value.try_into().unwrap_or_else(|_| {
        front::stop(format_args!(
            "a datatype cannot be made with {value} from Fortran: the limit is 2^31 - 1"
        ))
    })
}

/// Some modules have other numbers than C for the predefined ones.
fn keyval<B: Binding>(given: i32) -> i32 {
    let abi = B::Abi::DESCRIPTION;
    let in_c = given.wrapping_sub(
        abi.fortran_keyval_offset
            | i32::from(B::LAYOUT.has_dialect() && !sentinels::has_modules::<B>(Modules::Usual)),
    );
    let named = abi.constants(ConstantKind::Keyval).by_encoded(in_c);
    if named.is_some_and(|it| it.canonical != abi::MPI_KEYVAL_INVALID.0) { in_c } else { given }
}

macro_rules! handles {
    ($word:ident: $($handle:ident)*) => {$(
        impl<B: Binding> Kind<B> for $handle {
            type Fortran = B::Handle;
            type C = <B::Abi as Abi>::$word;
            const IS_ALIKE: bool = B::HAS_HANDLES_OF_C || handles::is_as_in_c::<B>(Self::KIND) && !B::Int::IS_WIDE;
            const UNWRITTEN: Option<Self::C> = Some(Word::UNWRITTEN);

            #[inline(always)]
            unsafe fn to_c(value: B::Handle) -> Self::C {
                let is_widened = B::Int::IS_WIDE && Self::KIND == HandleKind::Datatype;
                let value = if is_widened { wide_integers::datatype::<B>(value.narrow()).into() } else { value };
                Word::truncate(handles::to_c::<B>(Self::KIND, value))
            }

            #[inline(always)]
            unsafe fn from_c(value: Self::C) -> B::Handle {
                let null = const { handles::integer_of::<B>(Self::NULL.0) };
                handles::from_c::<B>(Self::KIND, value.widen(), null)
            }

            #[inline(always)]
            fn quickly_from_c(value: Self::C) -> Option<B::Handle> {
                handles::cast::<B>(Self::KIND, value.widen()).filter(|_| !handles::is_as_in_c::<B>(Self::KIND))
            }

            #[inline(always)]
            fn is_written(value: Self::C) -> bool {
                value != Word::UNWRITTEN
            }

            #[inline(always)]
            unsafe fn all_to_c(from: *const B::Handle, to: *mut Self::C, length: usize) -> bool {
                let (from, to) = (from_raw_parts(from.cast(), length), from_raw_parts_mut(to.cast(), length));
                !B::Int::IS_WIDE && handles::cast_all::<B>(Self::KIND, from, to)
            }

            /// After a wait, all are null.
            #[inline(always)]
            unsafe fn all_from_c(from: *const Self::C, to: *mut B::Handle, length: usize) -> bool {
                let all = from_raw_parts(from, length);
                let Some(&first) = all.first() else { return true };
                let differences = all.iter().fold(0, |bits, &it| bits | (it ^ first).widen());
                let same = (differences == 0 && first != Word::UNWRITTEN).then(|| <Self as Kind<B>>::from_c(first));
                same.inspect(|&it| from_raw_parts_mut(to, length).fill(it)).is_some()
            }
        }
    )*};
}
handles!(Handle: Comm Datatype Errhandler Group Info Message Op Request Session Win);
handles!(File: File);

pub struct Status;

impl<B: Binding> Kind<B> for Status {
    type Fortran = B::Status;
    type C = StatusInC<B>;
    const IS_ALIKE: bool = B::HAS_STATUS_OF_C;
    const UNWRITTEN: Option<Self::C> = None;

    unsafe fn to_c(value: B::Status) -> Self::C {
        B::status_to_c(&value)
    }

    unsafe fn from_c(value: Self::C) -> B::Status {
        B::status_from_c(&value)
    }

    fn is_written(_: Self::C) -> bool {
        true
    }
}
