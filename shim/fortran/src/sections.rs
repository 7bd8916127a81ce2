//! Calls with an array section that is not contiguous. The front finds a datatype for it.

use crate::arguments::set_ierror;
use crate::binding::{Address, Binding};
use crate::front::services;
use crate::{descriptors, handles};
use anympi_abi::HandleKind;
use anympi_bridge::{Call, Section, Spanning, Use};
use smallvec::SmallVec;
use std::cell::Cell;

/// What the generator knows of a function. Numbers are positions among its arguments.
pub struct Plan {
    pub slot: usize,
    pub buffers: &'static [Buffer],
    pub object: &'static [(HandleKind, usize)],
    pub request: &'static [usize],
    pub is_persistent: bool,
    pub ierror: usize,
}

pub struct Buffer {
    pub position: usize,
    pub is_output: bool,
    pub how: How,
}

pub enum How {
    /// Its count and its datatype follow it.
    Described {
        is_large: bool,
        spanning: Spanning,
    },
    Copied {
        unit: &'static [usize],
    },
    Refused,
}

/// No entry has more. One that has fewer takes no notice of the rest.
const MOST_ARGUMENTS: usize = 16;
const MOST_BUFFERS: usize = 3;

/// `plain` is the entry that takes addresses for buffers.
#[cold]
#[inline(never)]
pub unsafe fn call<B: Binding>(plan: &Plan, plain: Address, given: &[Address]) {
    let mut arguments = [std::ptr::null_mut(); MOST_ARGUMENTS];
    arguments[..given.len()].copy_from_slice(given);
    let integer = |kind, position: usize| handles::integer_at::<B>(kind, given[position]);
    let datatype = |position| integer(HandleKind::Datatype, position);
    let (mut positions, mut buffers) =
        (SmallVec::<[usize; MOST_BUFFERS]>::new(), SmallVec::<[_; MOST_BUFFERS]>::new());
    for &Buffer { position, is_output, ref how } in plan.buffers {
        let section = descriptors::section(given[position]);
        let is_empty = |it: &&Section| it.dimensions.iter().any(|it| it.0 <= 0);
        if let Some(start) = descriptors::start(given[position])
            .or(section.as_ref().filter(is_empty).map(|it| it.base))
        {
            arguments[position] = start;
            continue;
        }
        positions.push(position);
        buffers.push((
            section,
            match *how {
                How::Described { is_large, spanning } => {
                    let count = if is_large {
                        *given[position + 1].cast()
                    } else {
                        (*given[position + 1].cast::<i32>()).into()
                    };
                    Use::Described { count, datatype: datatype(position + 2), is_output, spanning }
                }
                How::Copied { unit } => {
                    Use::Copied { is_output, unit: unit.first().map(|&it| datatype(it)) }
                }
                How::Refused => Use::Refused,
            },
        ));
    }
    let (new, request) = (plan.request.first().copied(), Cell::new(0));
    let call = Call {
        slot: plan.slot,
        object: plan.object.first().map(|&(kind, position)| (kind, integer(kind, position))),
        buffers: &buffers,
        request: new.map(|_| (request.as_ptr(), plan.is_persistent)),
    };
    let code = services().with_sections(call, &mut |placed| {
        // On this processor a wide 1 is also a narrow one.
        let (one, mut code) = (1i64, 0);
        let mut datatypes = [B::Handle::from(0); MOST_BUFFERS];
        for ((&position, placed), own) in positions.iter().zip(placed).zip(&mut datatypes) {
            arguments[position] = placed.address;
            if let Some(datatype) = placed.datatype {
                *own = handles::for_integer::<B>(HandleKind::Datatype, datatype);
                arguments[position + 1] = (&raw const one) as Address;
                arguments[position + 2] = std::ptr::from_mut(own).cast();
            }
        }
        arguments[plan.ierror] = (&raw mut code).cast();
        type A = Address;
        let plain: unsafe extern "C" fn(A, A, A, A, A, A, A, A, A, A, A, A, A, A, A, A) =
            std::mem::transmute(plain);
        let [a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p] = arguments;
        plain(a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p);
        new.filter(|_| code == 0).inspect(|&it| request.set(integer(HandleKind::Request, it)));
        code
    });
    if let Some(position) = new.filter(|_| code == 0) {
        *given[position].cast() = handles::for_integer::<B>(HandleKind::Request, request.get());
    }
    set_ierror::<B>(given[plan.ierror], code);
}
