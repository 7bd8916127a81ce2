//! The calls that take requests, for when one of those is the hub's. The backend gets the same
//! array with null, or the part that is to end next, in place of ours. Statuses here are the stub's, so `MPI_ERROR` may be written.

use crate::marshal::unrolled;
use crate::objects::requests::{self, EmulatedRequest, MUST_POLL, Stage};
use crate::prelude::*;
use smallvec::SmallVec;

pub use super::inspection::{
    request_get_status_all, request_get_status_any, request_get_status_some,
};
pub use requests::free as request_free;

pub fn cancel(request: &mut Request) -> Result {
    requests::find(*request)?.cancel()
}

pub fn start(request: &mut Request) -> Result {
    requests::find(*request)?.start()
}

pub fn startall(_: c_int, requests: &mut [Request]) -> Result {
    requests.iter_mut().try_for_each(|request| MPI.start(request))
}

unsafe fn store(statuses: *mut Status, index: usize, status: Status) {
    if !statuses.is_null() {
        *statuses.add(index) = status;
    }
}

/// Sets the flag. If the request is not active, this hands over its status and gives its error.
#[inline(always)]
unsafe fn report(it: &EmulatedRequest, flag: &mut c_int, status: *mut Status) -> Option<Code> {
    *flag = (it.poll(false) != Stage::Active).into();
    (*flag != 0).then(|| hand_over(it, status))
}

#[inline(always)]
unsafe fn hand_over(it: &EmulatedRequest, status: *mut Status) -> Code {
    store(status, 0, it.status.get());
    it.status.get().error
}

pub unsafe fn request_get_status(
    request: Request,
    flag: &mut c_int,
    status: *mut Status,
) -> Result {
    report(requests::find(request)?, flag, status).map_or(Ok(()), raised)
}

pub unsafe fn test(request: &mut Request, flag: &mut c_int, status: *mut Status) -> Result {
    let it = requests::find(*request)?;
    report(it, flag, status).map_or(Ok(()), |code| it.retire(request).and(raised(code)))
}

/// Runs `work` on the array without our requests.
fn without_emulated(requests: &mut [Request], work: impl FnOnce(*mut Request) -> Result) -> Result {
    let theirs =
        |&request: &Request| if request.is_emulated() { MPI_REQUEST_NULL } else { request };
    let mut copy: SmallVec<[_; 32]> = requests.iter().map(theirs).collect();
    let result = work(copy.as_mut_ptr());
    let pairs = requests.iter_mut().zip(copy);
    pairs.filter(|(request, _)| !request.is_emulated()).for_each(|(request, new)| *request = new);
    result
}

/// Ends one of several requests. An error of its own changes the `result` of the call.
#[inline(always)]
unsafe fn end(
    request: &mut Request,
    statuses: *mut Status,
    index: usize,
    result: &mut Result,
) -> Result {
    let it = requests::find(*request)?;
    store(statuses, index, it.status.get());
    if it.status.get().error != MPI_SUCCESS && result.is_ok() {
        *result = raised(MPI_ERR_IN_STATUS);
    }
    it.retire(request)
}

unsafe fn end_all(requests: &mut [Request], statuses: *mut Status, mut result: Result) -> Result {
    let mut ours = requests.iter_mut().enumerate().filter(|it| it.1.is_emulated());
    ours.try_for_each(|(index, request)| end(request, statuses, index, &mut result)).and(result)
}

pub unsafe fn testall(
    count: c_int,
    requests: &mut [Request],
    flag: &mut c_int,
    statuses: *mut Status,
) -> Result {
    let mut any_active = false;
    for &request in requests.iter().filter(|request| request.is_emulated()) {
        any_active |= requests::find(request)?.poll(false) == Stage::Active;
    }
    *flag = 0;
    if any_active {
        return Ok(());
    }
    let theirs = without_emulated(requests, |rest| MPI.testall(count, rest, flag, statuses));
    if *flag == 0 && theirs.is_ok() { Ok(()) } else { end_all(requests, statuses, theirs) }
}

unsafe fn complete_any(
    count: c_int,
    requests: &mut [Request],
    index: &mut c_int,
    flag: &mut c_int,
    status: *mut Status,
    blocks: bool,
) -> Result {
    let (stand_in, mut signs, mut any_polled) = (requests::awaiting(), 0, false);
    let mut awaited = Box::new_uninit_slice(requests.len());
    unrolled::<8>(requests.len(), |position| {
        let part =
            *awaited.get_unchecked_mut(position).write(stand_in(*requests.get_unchecked(position)));
        // Of the backend's requests none is 0.
        signs |= part.0.wrapping_sub(1) as isize;
    });
    let (mut awaited, has_polled) = (awaited.assume_init(), signs < 0);
    let polled = if has_polled { &mut awaited[..] } else { &mut [] };
    for (position, awaited) in polled.iter_mut().enumerate().filter(|it| *it.1 == MUST_POLL) {
        let it = requests::find(requests[position])?;
        if it.poll(false) != Stage::Active {
            *index = position as c_int;
            return test(&mut requests[position], flag, status);
        }
        *awaited = it.awaited.get();
        if *awaited == MUST_POLL {
            (*awaited, any_polled) = (MPI_REQUEST_NULL, true);
        }
    }
    let mut theirs = Status::EMPTY;
    (*index, *flag) = (MPI_UNDEFINED, 1);
    let result = match blocks && !any_polled {
        true => MPI.waitany(count, awaited.as_mut_ptr(), index, &mut theirs),
        false => MPI.testany(count, awaited.as_mut_ptr(), index, flag, &mut theirs),
    };
    match requests.get_mut(*index as usize).map(|it| (it, awaited[*index as usize])) {
        Some((request, left)) if request.is_emulated() => {
            requests::find(*request)?.note_end(left, theirs, result);
            let result = test(request, flag, status);
            *index = if *flag == 0 { MPI_UNDEFINED } else { *index };
            return result;
        }
        Some((request, left)) => *request = left,
        None if any_polled => *flag = 0,
        None => {}
    }
    store(status, 0, theirs);
    result
}

pub unsafe fn testany(
    count: c_int,
    requests: &mut [Request],
    index: &mut c_int,
    flag: &mut c_int,
    status: *mut Status,
) -> Result {
    complete_any(count, requests, index, flag, status, false)
}

pub unsafe fn testsome(
    count: c_int,
    requests: &mut [Request],
    outcount: &mut c_int,
    indices: Outputs<c_int>,
    statuses: *mut Status,
) -> Result {
    *outcount = MPI_UNDEFINED;
    let mut result = without_emulated(requests, |rest| {
        MPI.testsome(count, rest, outcount, indices.start, statuses)
    });
    for (index, request) in requests.iter_mut().enumerate().filter(|it| it.1.is_emulated()) {
        let stage = requests::find(*request)?.poll(false);
        if stage != Stage::Inactive && *outcount == MPI_UNDEFINED {
            *outcount = 0;
        }
        if stage == Stage::Done {
            indices.write(*outcount as usize, [index as c_int]);
            end(request, statuses, *outcount as usize, &mut result)?;
            *outcount += 1;
        }
    }
    result
}

/// Repeats a test until it sets its flag.
fn until(mut test: impl FnMut(&mut c_int) -> Result) -> Result {
    let mut flag = 0;
    while flag == 0 {
        test(&mut flag)?;
    }
    Ok(())
}

#[inline(always)]
pub unsafe fn wait(request: &mut Request, status: *mut Status) -> Result {
    let it = requests::find(*request)?;
    while it.poll(true) == Stage::Active {}
    let code = hand_over(it, status);
    it.retire(request).and(raised(code))
}

pub unsafe fn waitall(count: c_int, requests: &mut [Request], statuses: *mut Status) -> Result {
    for &request in requests.iter().filter(|request| request.is_emulated()) {
        while requests::find(request)?.poll(true) == Stage::Active {}
    }
    let theirs = match requests.iter().all(|request| request.is_emulated()) {
        true => Ok(()),
        false => without_emulated(requests, |rest| MPI.waitall(count, rest, statuses)),
    };
    end_all(requests, statuses, theirs)
}

pub unsafe fn waitany(
    count: c_int,
    requests: &mut [Request],
    index: &mut c_int,
    status: *mut Status,
) -> Result {
    until(|flag| complete_any(count, requests, index, flag, status, true))
}

pub unsafe fn waitsome(
    count: c_int,
    requests: &mut [Request],
    outcount: &mut c_int,
    indices: Outputs<c_int>,
    statuses: *mut Status,
) -> Result {
    until(|flag| testsome(count, requests, outcount, indices, statuses).map(|()| *flag = *outcount))
}
