//! `MPI_Request_get_status` for several requests.

use crate::objects::requests::{self, Stage, WAS_QUERIED};
use crate::prelude::*;

fn is_empty(status: &Status) -> bool {
    (status.source, status.tag, status.payload) == (MPI_ANY_SOURCE, MPI_ANY_TAG, Payload::default())
}

/// The status of one that is inactive is the empty one.
fn state_of(request: Request) -> Result<(Stage, Status)> {
    if request.is_emulated() {
        return requests::find(request).map(|it| (it.poll(false), it.status.get()));
    }
    // MPICH leaves these fields alone for a send.
    let (mut status, mut flag) = (Status::EMPTY, 0);
    (status.source, status.tag) = (Rank(MPI_UNDEFINED), Tag(MPI_UNDEFINED));
    WAS_QUERIED.set(false);
    // SAFETY: the status is a real one.
    if let Err(error) = unsafe { MPI.request_get_status(request, &mut flag, &mut status) } {
        status.error = error.raise(Function::RequestGetStatus, 0);
        return Ok((Stage::Done, status));
    }
    // No other request that has ended shows the empty status.
    let is_inactive = request == MPI_REQUEST_NULL || is_empty(&status) && !WAS_QUERIED.get();
    Ok(match flag {
        0 => (Stage::Active, Status::EMPTY),
        _ if is_inactive => (Stage::Inactive, Status::EMPTY),
        _ => (Stage::Done, status),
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
        match state_of(request)? {
            (Stage::Active, _) => return Ok(()),
            (_, status) => found.push(status),
        }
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
            (Stage::Inactive | Stage::Freed, _) => {}
            (Stage::Active, _) => *flag = 0,
            (Stage::Done, status) => {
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
            (Stage::Inactive | Stage::Freed, _) => {}
            (Stage::Active, _) => any_active = true,
            (Stage::Done, status) => {
                indices.write(found.len(), [position as c_int]);
                found.push(status);
            }
        }
    }
    *count = if any_active || !found.is_empty() { found.len() as c_int } else { MPI_UNDEFINED };
    store(&found, statuses)
}
