//! External interfaces: generalized requests, and setting a status.

use crate::errors::handlers::hand_to_backend;
use crate::objects::requests::WAS_QUERIED;
use crate::prelude::*;

pub use super::point_to_point::{status_set_error, status_set_source, status_set_tag};

pub mod emulated {
    use crate::objects::requests;
    use crate::prelude::*;

    pub fn grequest_complete(_: Request) -> Result {
        Err(requests::invalid("is not a generalized one"))
    }
}

#[derive(Clone, Copy)]
struct Generalized {
    query: Option<unsafe extern "C" fn(*mut c_void, *mut c_void) -> c_int>,
    free: Option<unsafe extern "C" fn(*mut c_void) -> c_int>,
    cancel: Option<unsafe extern "C" fn(*mut c_void, c_int) -> c_int>,
    extra_state: *mut c_void,
    front: &'static Front,
}

unsafe extern "C" fn query(request: *const Generalized, status: *mut c_void) -> c_int {
    WAS_QUERIED.set(true);
    let Generalized { query: Some(query), extra_state, front, .. } = *request else { return 0 };
    // This has the size and alignment for any front's status.
    let mut room = [0usize; size_of::<Status>() / size_of::<usize>()];
    let (ours, mut canonical) = (room.as_mut_ptr().cast(), Status::EMPTY);
    front.codec.status_out(&mut canonical, ours);
    let code = query(extra_state, ours);
    front.codec.status_in(ours, &mut canonical);
    backend().status_out(&mut canonical, status);
    hand_to_backend(front, code)
}

unsafe extern "C" fn free(request: *mut Generalized) -> c_int {
    let request = *Box::from_raw(request);
    request.free.map_or(0, |free| hand_to_backend(request.front, free(request.extra_state)))
}

unsafe extern "C" fn cancel(request: *const Generalized, is_complete: c_int) -> c_int {
    let Generalized { cancel, extra_state, front, .. } = *request;
    cancel.map_or(0, |cancel| hand_to_backend(front, cancel(extra_state, is_complete)))
}

pub unsafe fn grequest_start(
    front: &'static Front,
    on_query: Callback,
    on_free: Callback,
    on_cancel: Callback,
    extra_state: *mut c_void,
    request: &mut Request,
) -> Result {
    let is_lenient =
        front.abi.optional_request_callbacks || backend().abi().optional_request_callbacks;
    if !is_lenient && [on_query, on_free, on_cancel].contains(&Callback(0)) {
        return Err(null_pointer("a callback"));
    }
    #[expect(clippy::missing_transmute_annotations, reason = "the fields give the types")]
    let state = Box::into_raw(Box::new(Generalized {
        query: transmute(on_query),
        free: transmute(on_free),
        cancel: transmute(on_cancel),
        extra_state,
        front,
    }));
    let [query, free, cancel] =
        [query as *const (), free as _, cancel as _].map(|function| Callback(function.addr()));
    let started = MPI.grequest_start(query, free, cancel, state.cast(), request);
    started.inspect_err(|_| drop(Box::from_raw(state)))
}
