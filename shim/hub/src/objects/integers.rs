//! Handles as integers, for Fortran and for `toint`. An integer derives from the backend's own, so
//! nothing has to be freed with the object.

use crate::dispatch::{BACKEND, Entry};
use crate::prelude::*;
use crate::support::Settled;
use anympi_bridge::{Integers, LOWEST_OWN, OFFSET};

pub static INTEGERS: Integers = Integers::empty();

/// How the backend turns a handle into an integer.
enum Style {
    Casts,
    Toint,
    C2f,
}

static STYLE: Settled<Style> = Settled::new(Style::Toint);

/// No other thread may be converting yet.
pub unsafe fn connect(abi: &Description) {
    let of_vendor = if abi.handle_bytes == size_of::<c_int>() { Style::Casts } else { Style::C2f };
    STYLE.set(if abi.is_standard { Style::Toint } else { of_vendor });
    if matches!(*STYLE, Style::Casts) {
        INTEGERS.allow_casts();
    }
}

/// The backend's functions that convert to and from an integer, unless its handles are integers.
#[inline(always)]
fn converters(kind: HandleKind) -> Option<([Function; 2], c_int)> {
    use Function::*;
    let [to, from, c2f, f2c] = match kind {
        HandleKind::Session if has(SessionInit) => {
            [SessionToint, SessionFromint, SessionC2f, SessionF2c]
        }
        HandleKind::Comm | HandleKind::Session => [CommToint, CommFromint, CommC2f, CommF2c],
        HandleKind::Datatype => [TypeToint, TypeFromint, TypeC2f, TypeF2c],
        HandleKind::Errhandler => {
            [ErrhandlerToint, ErrhandlerFromint, ErrhandlerC2f, ErrhandlerF2c]
        }
        HandleKind::File => [FileToint, FileFromint, FileC2f, FileF2c],
        HandleKind::Group => [GroupToint, GroupFromint, GroupC2f, GroupF2c],
        HandleKind::Info => [InfoToint, InfoFromint, InfoC2f, InfoF2c],
        HandleKind::Message => [MessageToint, MessageFromint, MessageC2f, MessageF2c],
        HandleKind::Op => [OpToint, OpFromint, OpC2f, OpF2c],
        HandleKind::Request => [RequestToint, RequestFromint, RequestC2f, RequestF2c],
        HandleKind::Win => [WinToint, WinFromint, WinC2f, WinF2c],
    };
    match *STYLE {
        Style::Casts if kind != HandleKind::File => None,
        Style::Toint => Some(([to, from], 0)),
        _ => Some(([c2f, f2c], OFFSET)),
    }
}

/// For a handle that is not predefined.
#[inline(always)]
fn user_integer(kind: HandleKind, canonical: usize) -> c_int {
    type Convert = unsafe extern "C" fn(usize) -> c_int;
    match converters(kind) {
        // SAFETY: this is the backend's converter for handles of this kind, which are pointers.
        Some(([to, _], offset)) if canonical as isize > 0 => {
            let integer =
                unsafe { transmute::<Entry, Convert>(BACKEND.entry(to))(canonical) } + offset;
            INTEGERS.note(kind, integer, canonical);
            integer
        }
        _ => canonical as c_int,
    }
}

/// For an integer that is not predefined. One that stands for nothing gives an invalid handle.
#[inline(always)]
fn user_handle(kind: HandleKind, integer: c_int) -> usize {
    type Convert = unsafe extern "C" fn(c_int) -> usize;
    let may_be_own = matches!(kind, HandleKind::Info | HandleKind::Request);
    match converters(kind) {
        _ if (0..OFFSET).contains(&integer) => 0,
        _ if may_be_own && (LOWEST_OWN..0).contains(&integer) => integer as usize,
        None => integer as u32 as usize,
        // SAFETY: as in `user_integer`. The converters check their argument.
        Some(([_, from], offset)) => unsafe {
            transmute::<Entry, Convert>(BACKEND.entry(from))(integer.wrapping_sub(offset))
        },
    }
}

fn front_handles_are_integers(front: &Front, kind: HandleKind) -> bool {
    front.abi.bytes_of(kind) == size_of::<c_int>()
}

#[inline(always)]
pub fn integer_of(front: &Front, kind: HandleKind, canonical: usize) -> c_int {
    match canonical {
        _ if front_handles_are_integers(front, kind) => {
            front.codec.handle_out(kind, canonical) as c_int
        }
        ..PREDEFINED_LIMIT if front.abi.is_standard => canonical as c_int,
        ..PREDEFINED_LIMIT => front.integers.by_handle[canonical].into(),
        _ => user_integer(kind, canonical),
    }
}

#[inline(always)]
pub fn handle_of(front: &Front, kind: HandleKind, integer: c_int) -> usize {
    match integer {
        _ if front_handles_are_integers(front, kind) => {
            front.codec.handle_in(kind, integer as usize)
        }
        0..OFFSET if front.abi.is_standard => integer as usize,
        0..OFFSET => {
            front.integers.by_kind[kind as usize].get(integer as usize).map_or(0, |&it| it.into())
        }
        _ => user_handle(kind, integer),
    }
}

#[inline(always)]
pub fn toint<H: Handle>(front: &Front, handle: H) -> c_int {
    integer_of(front, H::KIND, handle.bits())
}

#[inline(always)]
pub fn fromint<H: Handle>(front: &Front, integer: c_int) -> H {
    H::new(handle_of(front, H::KIND, integer))
}
