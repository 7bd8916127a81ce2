//! What a front does for its Fortran libraries beyond its C functions.

use crate::dispatch::trampolines::bind_word;
use crate::dispatch::{ALL, CallbackHandle, withdraw_exports};
use crate::marshal::lengths;
use crate::objects::datatypes::Temporary;
use crate::objects::integers::{INTEGERS, fromint, handle_of, toint};
use crate::objects::sections::{self, Copy, WithCopies};
use crate::objects::{attributes, requests};
use crate::prelude::*;
use anympi_bridge::{Call, Integers, Measure, Placed, Section, Services, Spanning, Use};
use smallvec::SmallVec;

static WATCHERS: Lock<Vec<fn()>> = Lock::new(Vec::new());

/// The new library may have another ABI, or sentinels of its own.
pub fn before_opening() {
    withdraw_exports();
    let watchers = WATCHERS.lock().clone();
    watchers.iter().for_each(|watcher| watcher());
}

/// What a call's sections need for as long as it runs.
#[derive(Default)]
struct Stand {
    datatypes: SmallVec<[(CallbackHandle, Temporary); 2]>,
    copies: Vec<Copy>,
}

impl Stand {
    unsafe fn place(
        &mut self,
        front: &'static Front,
        section: &Section,
        usage: Use,
    ) -> Result<Placed> {
        let as_it_is = Placed { address: section.base, datatype: None };
        let (is_output, unit) = match usage {
            Use::Refused => {
                return Err(Error::new(
                    MPI_ERR_BUFFER,
                    "the array section must be contiguous here",
                ));
            }
            Use::Copied { is_output, unit } => (is_output, unit.map(|it| fromint(front, it))),
            Use::Described { count, datatype, is_output, spanning } => {
                let member = fromint::<Datatype>(front, datatype);
                if count <= 0 || member == MPI_DATATYPE_NULL {
                    return Ok(as_it_is);
                }
                let made = match (sections::fitting(section, member)?, spanning) {
                    (Some(extent), _) => Some(sections::described(section, count, member, extent)?),
                    (None, Spanning::Bytes) => {
                        Some(sections::described_by_bytes(section, count, member)?)
                    }
                    (None, Spanning::Copy) => None,
                    (None, Spanning::Refuse) => {
                        let cause = "the datatype spans elements of an array section that is not contiguous";
                        return Err(Error::new(MPI_ERR_UNSUPPORTED_OPERATION, cause));
                    }
                };
                if let Some(made) = made {
                    let lent = CallbackHandle::new(front, HandleKind::Datatype, made.0.0);
                    let datatype = Some(toint(front, made.0));
                    self.datatypes.push((lent, made));
                    return Ok(Placed { datatype, ..as_it_is });
                }
                (is_output, None)
            }
        };
        let mut copy = Copy::new(section.clone(), is_output, unit)?;
        let address = copy.start();
        self.copies.push(copy);
        Ok(Placed { address, datatype: None })
    }
}

unsafe fn with_sections(
    front: &'static Front,
    call: Call,
    run: &mut dyn FnMut(&[Placed]) -> i32,
) -> Result<i32> {
    let (mut stand, mut placed) = (Stand::default(), SmallVec::<[Placed; 3]>::new());
    for (section, usage) in call.buffers {
        let unknown = || {
            Error::new(
                MPI_ERR_BUFFER,
                "the array's descriptor is not one of gfortran, flang or ifx",
            )
        };
        placed.push(stand.place(front, section.as_ref().ok_or_else(unknown)?, *usage)?);
    }
    let code = run(&placed);
    match call.request.filter(|_| code == 0 && !stand.copies.is_empty()) {
        Some((place, is_persistent)) => {
            let copies = WithCopies(stand.copies.into());
            *place =
                toint(front, requests::create(&[fromint(front, *place)], copies, is_persistent));
        }
        None => stand.copies.iter().try_for_each(|copy| copy.scatter())?,
    }
    Ok(code)
}

impl Services for &'static Front {
    fn integers(&self) -> &'static Integers {
        &INTEGERS
    }

    fn watch_loading(&self, before_opening: fn()) {
        WATCHERS.lock().push(before_opening);
    }

    fn stop(&self, reason: &str) -> ! {
        stop(reason)
    }

    fn measure(&self, what: Measure, comm: i32) -> usize {
        let Some(comm) =
            has_started().then(|| fromint(self, comm)).filter(|&it| it != MPI_COMM_NULL)
        else {
            return 0;
        };
        let measured = match what {
            Measure::Members => lengths::members(comm),
            Measure::Peers => lengths::peers(comm),
            Measure::Sources => lengths::sources(comm),
            Measure::Destinations => lengths::destinations(comm),
            Measure::Dimensions => {
                output(|count| MPI.cartdim_get(comm, count)).map(lengths::length)
            }
            Measure::IsRank(rank) => {
                lengths::is_rank(self.codec.constant_in(rank), comm).map(usize::from)
            }
        };
        measured.unwrap_or(0)
    }

    fn attribute_cell(&self, integer: isize) -> *mut c_void {
        attributes::cell(integer)
    }

    fn attribute_integer(&self, value: *mut c_void) -> isize {
        attributes::integer(value)
    }

    fn bind(&self, target: *const (), word: usize) -> usize {
        bind_word(target, word).unwrap_or_default().0
    }

    unsafe fn with_sections(&self, call: Call, run: &mut dyn FnMut(&[Placed]) -> i32) -> i32 {
        if !has_started() {
            stop(format!("{} was called before MPI has started", ALL[call.slot].name()));
        }
        let (function, object) = (ALL[call.slot], call.object);
        with_sections(self, call, run).unwrap_or_else(|error| {
            let object = object.map_or(0, |(kind, integer)| handle_of(self, kind, integer));
            let code = error.raise(function, object);
            crate::errors::codes::to_front(self.abi, code)
        })
    }
}
