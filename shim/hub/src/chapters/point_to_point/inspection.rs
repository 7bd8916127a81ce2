//! `MPI_Request_get_status` for several requests.

use crate::objects::requests::{self, Stage, WAS_QUERIED};
use crate::prelude::*;

enum State {
    Inactive,
    Active,
    Done(Status),
}

fn is_empty(status: &Status) -> bool {
    (status.source, status.tag, status.payload) == (MPI_ANY_SOURCE, MPI_ANY_TAG, Payload::default())
}

fn state_of(request: Request) -> Result<State> {
    if request.is_emulated() {
        let it = requests::find(request)?;
        return Ok(match it.poll(false) {
            Stage::Active => State::Active,
            Stage::Done => State::Done(it.status.get()),
            _ => State::Inactive,
        });
    }
    // MPICH leaves these fields alone for a send.
    let (mut status, mut flag) = (Status::EMPTY, 0);
    (status.source, status.tag) = (Rank(MPI_UNDEFINED), Tag(MPI_UNDEFINED));
    WAS_QUERIED.set(false);
    // SAFETY: the status is a real one.
    if let Err(error) = unsafe { MPI.request_get_status(request, &mut flag, &mut status) } {
        status.error = error.raise(Function::RequestGetStatus, 0);
        return Ok(State::Done(status));
    }
    Ok(match flag {
        0 => State::Active,
        _ if request == MPI_REQUEST_NULL => State::Inactive,
        // No other request that has ended shows the empty status.
        _ if is_empty(&status) && !WAS_QUERIED.get() => State::Inactive,
        _ => State::Done(status),
    })
}

/// Writes `MPI_ERROR` only for the empty status, or if one has an error.
unsafe fn store(found: &[Status], statuses: *mut Status) -> Result {
    let failed = found.iter().any(|status| status.error != MPI_SUCCESS);
    for (index, found) in found.iter().enumerate().filter(|_| !statuses.is_null()) {
        let status = statuses.add(index);
        ((*status).source, (*status).tag, (*status).payload) =
            (found.source, found.tag, found.payload);
        if failed || is_empty(found) {
            (*status).error = found.error;
        }
    }
    raised(if failed { MPI_ERR_IN_STATUS } else { MPI_SUCCESS })
}

pub unsafe fn request_get_status_all(
    _: c_int,
    requests: &[Request],
    flag: &mut c_int,
    statuses: *mut Status,
) -> Result {
    let mut found = Vec::with_capacity(requests.len());
    *flag = 0;
    for &request in requests {
        found.push(match state_of(request)? {
            State::Active => return Ok(()),
            State::Inactive => Status::EMPTY,
            State::Done(status) => status,
        });
    }
    *flag = 1;
    store(&found, statuses)
}

pub unsafe fn request_get_status_any(
    _: c_int,
    requests: &[Request],
    index: &mut c_int,
    flag: &mut c_int,
    status: *mut Status,
) -> Result {
    (*index, *flag) = (MPI_UNDEFINED, 1);
    let mut found = Status::EMPTY;
    for (position, &request) in requests.iter().enumerate() {
        match state_of(request)? {
            State::Inactive => {}
            State::Active => *flag = 0,
            State::Done(status) => {
                (*index, *flag, found) = (position as c_int, 1, status);
                break;
            }
        }
    }
    let error = std::mem::take(&mut found.error);
    if *flag == 0 { Ok(()) } else { store(&[found], status).and(raised(error)) }
}

pub unsafe fn request_get_status_some(
    _: c_int,
    requests: &[Request],
    count: &mut c_int,
    indices: Outputs<c_int>,
    statuses: *mut Status,
) -> Result {
    let (mut found, mut any_active) = (Vec::new(), false);
    for (position, &request) in requests.iter().enumerate() {
        match state_of(request)? {
            State::Inactive => {}
            State::Active => any_active = true,
            State::Done(status) => {
                indices.write(found.len(), [position as c_int]);
                found.push(status);
            }
        }
    }
    *count = if any_active || !found.is_empty() { found.len() as c_int } else { MPI_UNDEFINED };
    store(&found, statuses)
}
