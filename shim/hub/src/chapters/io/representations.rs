//! Data representations that the program defines.

use crate::dispatch::CallbackHandle;
use crate::errors::handlers::hand_to_backend;
use crate::prelude::*;

/// It lives for good, since a representation cannot be unregistered.
struct Representation {
    /// For reading, then for writing.
    conversions: [Callback; 2],
    extent: Callback,
    extra_state: *mut c_void,
    front: &'static Front,
}

fn for_callback(front: &'static Front, datatype: usize) -> CallbackHandle {
    CallbackHandle::new(
        front,
        HandleKind::Datatype,
        backend().handle_in(HandleKind::Datatype, datatype),
    )
}

unsafe extern "C" fn convert<Theirs: Number, Ours: Number, const WRITES: usize>(
    memory: *mut c_void,
    datatype: usize,
    count: Theirs,
    file: *mut c_void,
    position: i64,
    state: *const Representation,
) -> c_int {
    type Convert<C> =
        unsafe extern "C" fn(*mut c_void, usize, C, *mut c_void, i64, *mut c_void) -> c_int;
    let front = (*state).front;
    let function = transmute::<Callback, Convert<Ours>>((*state).conversions[WRITES]);
    let (datatype, count) = (for_callback(front, datatype), Ours::or_undefined(count.wide()));
    hand_to_backend(
        front,
        function(memory, datatype.word, count, file, position, (*state).extra_state),
    )
}

unsafe extern "C" fn measure(
    datatype: usize,
    extent: *mut Aint,
    state: *const Representation,
) -> c_int {
    type Measure = unsafe extern "C" fn(usize, *mut Aint, *mut c_void) -> c_int;
    let front = (*state).front;
    let (function, datatype) =
        (transmute::<Callback, Measure>((*state).extent), for_callback(front, datatype));
    hand_to_backend(front, function(datatype.word, extent, (*state).extra_state))
}

unsafe fn register<Theirs: Number, Ours: Number>(name: &CStr, state: Representation) -> Result {
    // A null function keeps its meaning.
    let ours =
        |given: Callback, ours: *const ()| if given.0 == 0 { given } else { Callback(ours.addr()) };
    let read = ours(state.conversions[0], convert::<Theirs, Ours, 0> as _);
    let write = ours(state.conversions[1], convert::<Theirs, Ours, 1> as _);
    let (extent, state) = (ours(state.extent, measure as _), Box::into_raw(Box::new(state)));
    let registered = match Theirs::IS_LARGE {
        true => MPI.register_datarep_c(name, read, write, extent, state.cast()),
        false => MPI.register_datarep(name, read, write, extent, state.cast()),
    };
    registered.inspect_err(|_| drop(Box::from_raw(state)))
}

pub unsafe fn register_datarep(
    front: &'static Front,
    name: &CStr,
    read: Callback,
    write: Callback,
    extent: Callback,
    extra_state: *mut c_void,
) -> Result {
    register::<c_int, c_int>(
        name,
        Representation { conversions: [read, write], extent, extra_state, front },
    )
}

pub unsafe fn register_datarep_c(
    front: &'static Front,
    name: &CStr,
    read: Callback,
    write: Callback,
    extent: Callback,
    extra_state: *mut c_void,
) -> Result {
    let state = Representation { conversions: [read, write], extent, extra_state, front };
    match has(Function::RegisterDatarepC) {
        true => register::<Count, Count>(name, state),
        false => register::<c_int, Count>(name, state),
    }
}
