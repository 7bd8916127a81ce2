//! Handles as integers, for Fortran and for `toint`. An integer derives from the backend's own, so
//! nothing has to be freed with the object.

use crate::dispatch::{BACKEND, Entry};
use crate::prelude::*;
use crate::support::Settled;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

/// Keeps the backend's integers apart from the predefined ones.
const OFFSET: c_int = PREDEFINED_LIMIT as c_int;
/// The handles of the hub's own are negative, and above any that MPICH gives to their kinds.
const LOWEST_OWN: c_int = -(1 << 26);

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

/// The handles behind the lowest integers, by kind. Every integer that a program may use has come from
/// [`user_integer`], which writes its entry, so the entry of a live one is never stale.
static GIVEN: [[AtomicUsize; 1024]; HandleKind::ALL.len()] =
    [const { [const { AtomicUsize::new(0) }; _] }; _];

#[inline(always)]
fn given(kind: HandleKind, integer: c_int) -> Option<&'static AtomicUsize> {
    GIVEN[kind as usize].get(integer.wrapping_sub(OFFSET) as u32 as usize)
}

/// The backend's handle for a live object's integer, where that takes no call to the backend.
#[inline(always)]
pub fn known_handle(kind: HandleKind, integer: c_int) -> Option<usize> {
    match given(kind, integer) {
        Some(entry) => Some(entry.load(Relaxed)).filter(|&handle| handle != 0),
        None => (converters(kind).is_none() && !(LOWEST_OWN..OFFSET).contains(&integer))
            .then_some(integer as u32 as usize),
    }
}

/// For a handle that is not predefined.
#[inline(always)]
pub fn user_integer(kind: HandleKind, canonical: usize) -> c_int {
    type Convert = unsafe extern "C" fn(usize) -> c_int;
    match converters(kind) {
        // SAFETY: this is the backend's converter for handles of this kind, which are pointers.
        Some(([to, _], offset)) if canonical as isize > 0 => {
            let integer =
                unsafe { transmute::<Entry, Convert>(BACKEND.entry(to))(canonical) } + offset;
            // Threads share some requests, and must not all write the same line.
            if let Some(entry) =
                given(kind, integer).filter(|entry| entry.load(Relaxed) != canonical)
            {
                entry.store(canonical, Relaxed);
            }
            integer
        }
        _ => canonical as c_int,
    }
}

/// For an integer that is not predefined. One that stands for nothing gives an invalid handle.
#[inline(always)]
pub fn user_handle(kind: HandleKind, integer: c_int) -> usize {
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

pub fn toint<H: Handle>(front: &Front, handle: H) -> c_int {
    match handle.bits() {
        bits if front_handles_are_integers(front, H::KIND) => {
            front.codec.handle_out(H::KIND, bits) as c_int
        }
        bits if handle.is_predefined() => front.abi.handle(bits).map_or(-1, |named| named.integer),
        bits => user_integer(H::KIND, bits),
    }
}

pub fn fromint<H: Handle>(front: &Front, integer: c_int) -> H {
    let mut predefined = front.abi.handles.iter();
    H::new(match integer {
        _ if front_handles_are_integers(front, H::KIND) => {
            front.codec.handle_in(H::KIND, integer as usize)
        }
        0..OFFSET => predefined
            .find(|named| named.kind == H::KIND && named.integer == integer)
            .map_or(0, |named| named.canonical),
        _ => user_handle(H::KIND, integer),
    })
}
