//! Between Fortran's integers and the front's handles.

use crate::arch::{Rare, rarely};
use crate::binding::{Address, Binding, Int};
use crate::front::integers;
use anympi_abi::{Abi, HandleKind, PREDEFINED_LIMIT, cold_path};
use std::mem::{MaybeUninit, transmute};
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

type ToInteger = unsafe extern "C" fn(usize) -> i32;

macro_rules! converters {
    ($($kind:ident $from:ident $to:ident,)*) => {
        unsafe extern "C" { $(fn $from(integer: usize) -> usize; fn $to(handle: usize) -> i32;)* }

        #[inline(always)]
        fn converters(kind: HandleKind) -> (Rare, ToInteger) {
            match kind { $(HandleKind::$kind => ($from, $to),)* }
        }
    };
}
converters! {
    Comm PMPI_Comm_f2c PMPI_Comm_c2f,
    Datatype PMPI_Type_f2c PMPI_Type_c2f,
    Errhandler PMPI_Errhandler_f2c PMPI_Errhandler_c2f,
    File PMPI_File_f2c PMPI_File_c2f,
    Group PMPI_Group_f2c PMPI_Group_c2f,
    Info PMPI_Info_f2c PMPI_Info_c2f,
    Message PMPI_Message_f2c PMPI_Message_c2f,
    Op PMPI_Op_f2c PMPI_Op_c2f,
    Request PMPI_Request_f2c PMPI_Request_c2f,
    Session PMPI_Session_f2c PMPI_Session_c2f,
    Win PMPI_Win_f2c PMPI_Win_c2f,
}

/// A vendor's predefined integers lie below this, unless they are its C handles.
const FEW: usize = 128;

/// The handles for those that have been met, by kind.
static PREDEFINED: [[AtomicUsize; FEW]; HandleKind::ALL.len()] =
    [const { [const { AtomicUsize::new(0) }; _] }; _];

pub const fn is_as_in_c<B: Binding>(kind: HandleKind) -> bool {
    B::Abi::DESCRIPTION.bytes_of(kind) == size_of::<i32>()
}

pub const fn integer_of<B: Binding>(predefined: usize) -> i32 {
    B::Abi::DESCRIPTION.handle(predefined).expect("it is predefined").integer
}

/// From here on, [`casts`] canonical handles are their own integers.
const fn first_cast<B: Binding>() -> usize {
    if B::Abi::IS_STANDARD { 0 } else { FEW }
}

/// It is known once an integer has needed the front.
static CASTS: AtomicUsize = AtomicUsize::new(0);

#[inline(always)]
fn casts(kind: HandleKind) -> usize {
    if kind == HandleKind::File { 0 } else { CASTS.load(Relaxed) }
}

#[cold]
unsafe extern "C" fn ask_for_handle<B: Binding>(kind_and_integer: usize) -> usize {
    let (kind, word) = (HandleKind::ALL[kind_and_integer >> 32], kind_and_integer as u32 as usize);
    let handle = converters(kind).0(word);
    let least = if B::Abi::IS_STANDARD { PREDEFINED_LIMIT } else { FEW };
    CASTS.store(integers().end_of_casts().max(least) - first_cast::<B>(), Relaxed);
    PREDEFINED[kind as usize].get(word).inspect(|entry| entry.store(handle, Relaxed));
    handle
}

#[inline(always)]
pub unsafe fn to_c<B: Binding>(kind: HandleKind, given: B::Handle) -> usize {
    if B::HAS_HANDLES_OF_C { given.into() as usize } else { of_integer::<B>(kind, given.narrow()) }
}

/// The front's integer for the handle in a variable.
pub unsafe fn integer_at<B: Binding>(kind: HandleKind, place: Address) -> i32 {
    if B::HAS_HANDLES_OF_C { converters(kind).1(*place.cast()) } else { *place.cast() }
}

/// The way back.
pub unsafe fn for_integer<B: Binding>(kind: HandleKind, integer: i32) -> B::Handle {
    if B::HAS_HANDLES_OF_C {
        B::Handle::truncate(of_integer::<B>(kind, integer) as i64)
    } else {
        integer.into()
    }
}

#[inline(always)]
unsafe fn of_integer<B: Binding>(kind: HandleKind, integer: i32) -> usize {
    let word = integer as u32 as usize;
    if is_as_in_c::<B>(kind) {
        return word;
    }
    let predefined = PREDEFINED[kind as usize].get(word).filter(|_| !B::Abi::IS_STANDARD);
    let is_settled = predefined.is_some() && matches!(kind, HandleKind::Datatype | HandleKind::Op);
    if !is_settled {
        if word.wrapping_sub(first_cast::<B>()) < casts(kind) {
            return word | B::OBJECT_BIT;
        }
        cold_path();
    }
    let known = match predefined {
        Some(entry) => Some(entry.load(Relaxed)).filter(|&handle| handle != 0),
        None => integers().known(kind, integer).map(|it| it | B::OBJECT_BIT),
    };
    known.unwrap_or_else(|| rarely(ask_for_handle::<B>, (kind as usize) << 32 | word))
}

/// Fortran's handle, if that can be told without a look at any table.
#[inline(always)]
pub fn cast<B: Binding>(kind: HandleKind, handle: usize) -> Option<B::Handle> {
    match handle {
        _ if B::HAS_HANDLES_OF_C => Some(B::Handle::truncate(handle as i64)),
        _ if is_as_in_c::<B>(kind) || handle ^ B::OBJECT_BIT < casts(kind) => {
            Some((handle as i32).into())
        }
        _ => {
            cold_path();
            None
        }
    }
}

/// `null` is the integer of the kind's null handle.
#[inline(always)]
pub unsafe fn from_c<B: Binding>(kind: HandleKind, handle: usize, null: i32) -> B::Handle {
    let known_null = PREDEFINED[kind as usize].get(null as usize).filter(|_| !B::Abi::IS_STANDARD);
    if known_null.is_some_and(|entry| entry.load(Relaxed) == handle) && !is_as_in_c::<B>(kind) {
        return null.into();
    }
    if let Some(cast) = cast::<B>(kind, handle) {
        return cast;
    }
    let integer = rarely(transmute::<ToInteger, Rare>(converters(kind).1), handle) as i32;
    if let Some(entry) = known_null.filter(|_| integer == null) {
        entry.store(handle, Relaxed);
    }
    integer.into()
}

/// Converts an array without a branch, if all its integers are casts.
#[inline(always)]
pub fn cast_all<B: Binding>(
    kind: HandleKind,
    integers_given: &[u32],
    handles: &mut [MaybeUninit<usize>],
) -> bool {
    let (first, span) = (first_cast::<B>() as u32, casts(kind) as u32);
    // In a loop of its own, the test takes twice as many at a time.
    let doubt = |integer: &u32| -i32::from(integer.wrapping_sub(first) >= span);
    if integers_given.iter().fold(0, |doubts, integer| doubts | doubt(integer)) != 0 {
        return false;
    }
    for (handle, &integer) in handles.iter_mut().zip(integers_given) {
        handle.write(integer as usize | B::OBJECT_BIT);
    }
    true
}
