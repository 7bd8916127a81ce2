//! The calls that take requests, for when one of those is the hub's. The backend gets the same
//! array with null, or the part that is to end next, in place of ours. Statuses here are the stub's, so `MPI_ERROR` may be written.

use crate::objects::requests::{self, MUST_POLL, Stage};
use crate::prelude::*;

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

/// Hands over the status of a request that is not active.
#[inline(always)]
unsafe fn report(
    request: Request,
    flag: &mut c_int,
    status: *mut Status,
    blocks: bool,
) -> Result<Code> {
    let it = requests::find(request)?;
    *flag = (it.poll(blocks) != Stage::Active).into();
    if *flag == 0 {
        return Ok(MPI_SUCCESS);
    }
    store(status, 0, it.status.get());
    Ok(it.status.get().error)
}

pub unsafe fn request_get_status(
    request: Request,
    flag: &mut c_int,
    status: *mut Status,
) -> Result {
    raised(report(request, flag, status, false)?)
}

#[inline(always)]
unsafe fn complete(
    request: &mut Request,
    flag: &mut c_int,
    status: *mut Status,
    blocks: bool,
) -> Result {
    let code = report(*request, flag, status, blocks)?;
    if *flag != 0 {
        requests::retire(request)?;
    }
    raised(code)
}

pub unsafe fn test(request: &mut Request, flag: &mut c_int, status: *mut Status) -> Result {
    complete(request, flag, status, false)
}

/// Runs `work` on the array without our requests.
fn without_emulated(requests: &mut [Request], work: impl FnOnce(*mut Request) -> Result) -> Result {
    let theirs =
        |&request: &Request| if request.is_emulated() { MPI_REQUEST_NULL } else { request };
    let mut copy: Vec<_> = requests.iter().map(theirs).collect();
    let result = work(copy.as_mut_ptr());
    let pairs = requests.iter_mut().zip(copy);
    pairs.filter(|(request, _)| !request.is_emulated()).for_each(|(request, new)| *request = new);
    result
}

/// Our finished requests with their positions, and whether others of ours are still active.
fn poll_emulated(requests: &[Request]) -> Result<(Vec<(usize, Status)>, bool)> {
    let (mut done, mut any_active) = (Vec::new(), false);
    for (index, &request) in
        requests.iter().enumerate().filter(|(_, request)| request.is_emulated())
    {
        let it = requests::find(request)?;
        match it.poll(false) {
            Stage::Active => any_active = true,
            Stage::Done => done.push((index, it.status.get())),
            _ => {}
        }
    }
    Ok((done, any_active))
}

/// The result of a call with several statuses, given the backend's and those of our requests.
fn combined(theirs: Result, ours: &[(usize, Status)]) -> Result {
    let failed = ours.iter().any(|(_, status)| status.error != MPI_SUCCESS);
    theirs.and(raised(if failed { MPI_ERR_IN_STATUS } else { MPI_SUCCESS }))
}

pub unsafe fn testall(
    count: c_int,
    requests: &mut [Request],
    flag: &mut c_int,
    statuses: *mut Status,
) -> Result {
    let (done, any_active) = poll_emulated(requests)?;
    *flag = 0;
    if any_active {
        return Ok(());
    }
    let theirs = without_emulated(requests, |rest| MPI.testall(count, rest, flag, statuses));
    if *flag == 0 && theirs.is_ok() {
        return Ok(());
    }
    for &(index, status) in &done {
        store(statuses, index, status);
        requests::retire(&mut requests[index])?;
    }
    combined(theirs, &done)
}

unsafe fn complete_any(
    count: c_int,
    requests: &mut [Request],
    index: &mut c_int,
    flag: &mut c_int,
    status: *mut Status,
    blocks: bool,
) -> Result {
    let (stand_in, mut any_polled) = (requests::awaiting(), false);
    let mut awaited = Vec::from_iter(requests.iter().copied().map(stand_in));
    // Of the backend's requests none is 0, and this look for one is vectorised.
    let has_polled = awaited.iter().fold(0, |signs, it| signs | it.0.wrapping_sub(1) as isize) < 0;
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
    let (done, any_active) = poll_emulated(requests)?;
    *outcount = MPI_UNDEFINED;
    let theirs = without_emulated(requests, |rest| {
        MPI.testsome(count, rest, outcount, indices.start, statuses)
    });
    if *outcount == MPI_UNDEFINED && (any_active || !done.is_empty()) {
        *outcount = 0;
    }
    for &(index, status) in &done {
        indices.write(*outcount as usize, [index as c_int]);
        store(statuses, *outcount as usize, status);
        *outcount += 1;
        requests::retire(&mut requests[index])?;
    }
    combined(theirs, &done)
}

/// Repeats a test until it sets its flag.
fn until(mut test: impl FnMut(&mut c_int) -> Result) -> Result {
    let mut flag = 0;
    while flag == 0 {
        test(&mut flag)?;
    }
    Ok(())
}

pub unsafe fn wait(request: &mut Request, status: *mut Status) -> Result {
    until(|flag| complete(request, flag, status, true))
}

pub unsafe fn waitall(count: c_int, requests: &mut [Request], statuses: *mut Status) -> Result {
    for &request in requests.iter().filter(|request| request.is_emulated()) {
        while requests::find(request)?.poll(true) == Stage::Active {}
    }
    until(|flag| testall(count, requests, flag, statuses))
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
