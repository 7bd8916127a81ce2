//! A distinct type for each kind of value, so that a missed conversion does not compile.

use crate::{ConstantKind, HandleKind};
use std::ffi::c_void;
use std::ops::{BitOr, BitXor};

pub type Aint = isize;
pub type Count = i64;

/// Canonical handles below this are predefined. The standard keeps them from user handles.
pub const PREDEFINED_LIMIT: usize = 4096;

/// A canonical handle is one of three things:
/// - a small number, for a predefined object;
/// - the backend's own handle, widened;
/// - a negative number, for an object that the hub emulates.
pub trait Handle: Copy + Eq + Send + Sync + 'static {
    const KIND: HandleKind;
    const NULL: Self;

    fn new(bits: usize) -> Self;
    fn bits(self) -> usize;

    #[inline]
    fn is_predefined(self) -> bool {
        self.bits() < PREDEFINED_LIMIT
    }

    #[inline]
    fn is_emulated(self) -> bool {
        (self.bits() as isize) < 0
    }
}

/// An integer for which each ABI has its own constants.
pub trait Constant: Copy {
    const KIND: ConstantKind;

    fn new(value: i32) -> Self;
    fn value(self) -> i32;
}

/// How an ABI holds one value.
pub trait Word: Copy + Eq + BitOr<Output = Self> + BitXor<Output = Self> + 'static {
    /// What no library writes, and so marks an output that it has left alone.
    const UNWRITTEN: Self;

    fn truncate(bits: usize) -> Self;
    fn widen(self) -> usize;
}

macro_rules! words {
    ($($word:ty = $unwritten:expr),*) => {$(
        impl Word for $word {
            const UNWRITTEN: Self = $unwritten;

            #[inline]
            fn truncate(bits: usize) -> Self {
                bits as Self
            }

            #[inline]
            fn widen(self) -> usize {
                self as usize
            }
        }
    )*};
}
words!(i32 = i32::MIN, u32 = u32::MAX - 7, usize = usize::MAX - 7);

macro_rules! handle_types {
    ($($name:ident = $null:ident),*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
        pub enum HandleKind { $($name),* }

        impl HandleKind {
            pub const ALL: &[Self] = &[$(Self::$name),*];

            pub const fn null(self) -> usize {
                match self { $(Self::$name => $null.0),* }
            }
        }
        $(
            #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
            #[repr(transparent)]
            pub struct $name(pub usize);

            impl Default for $name {
                fn default() -> Self {
                    $null
                }
            }

            impl Handle for $name {
                const KIND: HandleKind = HandleKind::$name;
                const NULL: Self = $null;

                #[inline]
                fn new(bits: usize) -> Self {
                    Self(bits)
                }

                #[inline]
                fn bits(self) -> usize {
                    self.0
                }
            }
        )*
    };
}

macro_rules! constant_types {
    ($($choice:ident),* ; $($flags:ident),*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum ConstantKind { $($choice,)* $($flags,)* }

        impl ConstantKind {
            pub const ALL: &[Self] = &[$(Self::$choice,)* $(Self::$flags,)*];

            /// Whether values are sets of bits.
            pub const fn is_flags(self) -> bool {
                matches!(self, $(Self::$flags)|*)
            }
        }
        constant_types!($($choice)* $($flags)*);
    };
    ($($name:ident)*) => {$(
        #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
        #[repr(transparent)]
        pub struct $name(pub i32);

        impl Constant for $name {
            const KIND: ConstantKind = ConstantKind::$name;

            #[inline]
            fn new(value: i32) -> Self {
                Self(value)
            }

            #[inline]
            fn value(self) -> i32 {
                self.0
            }
        }
    )*};
}

macro_rules! address_types {
    ($($(#[$doc:meta])* $name:ident),*) => {$(
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
        #[repr(transparent)]
        pub struct $name(pub usize);
    )*};
}

address_types!(
    /// A buffer, or `MPI_IN_PLACE`.
    CollectiveBuffer,
    /// A buffer, or `MPI_BUFFER_AUTOMATIC`.
    AttachedBuffer,
    /// An array of weights, `MPI_UNWEIGHTED` or `MPI_WEIGHTS_EMPTY`.
    Weights,
    /// An offset, or `MPI_DISPLACEMENT_CURRENT`.
    ViewDisplacement,
    /// A performance variable's handle, or `MPI_T_PVAR_ALL_HANDLES`.
    Pvar,
    /// A function of the program's, which takes the front's types.
    Callback
);

impl From<*const c_void> for CollectiveBuffer {
    fn from(buffer: *const c_void) -> Self {
        Self(buffer as usize)
    }
}
