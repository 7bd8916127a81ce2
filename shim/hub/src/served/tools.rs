//! The parts of the tool interface that hide handles or callbacks.

use crate::prelude::*;
use crate::shared::{Map, lasting, map};
use crate::trampoline::{Target, bind};

/// Turns a pointer to a handle of the front's into one to the backend's, which may keep the pointer.
unsafe fn bound_object(binding: Binding, object: *mut c_void) -> *mut c_void {
    let kind = match binding {
        _ if object.is_null() => return object,
        MPI_T_BIND_MPI_COMM => HandleKind::Comm,
        MPI_T_BIND_MPI_DATATYPE => HandleKind::Datatype,
        MPI_T_BIND_MPI_ERRHANDLER => HandleKind::Errhandler,
        MPI_T_BIND_MPI_FILE => HandleKind::File,
        MPI_T_BIND_MPI_GROUP => HandleKind::Group,
        MPI_T_BIND_MPI_OP => HandleKind::Op,
        MPI_T_BIND_MPI_REQUEST => HandleKind::Request,
        MPI_T_BIND_MPI_WIN => HandleKind::Win,
        MPI_T_BIND_MPI_MESSAGE => HandleKind::Message,
        MPI_T_BIND_MPI_INFO => HandleKind::Info,
        MPI_T_BIND_MPI_SESSION => HandleKind::Session,
        _ => return object,
    };
    // The backend knows nothing of an object of the hub's own.
    let canonical = Some(front().read_handle(kind, object)).filter(|&bits| bits as isize >= 0);
    let word = backend().handle_out(kind, canonical.unwrap_or(kind.null()));
    std::ptr::from_ref(lasting(word)).cast_mut().cast()
}

/// Somewhere to write for each output that we do not need, since not all libraries take null.
macro_rules! unused {
    () => {
        [0usize; 1].as_mut_ptr().cast()
    };
}

pub unsafe fn t_cvar_handle_alloc(
    index: c_int,
    object: *mut c_void,
    handle: &mut *mut c_void,
    count: &mut c_int,
) -> Result {
    let mut binding = MPI_T_BIND_NO_OBJECT;
    BACKEND.t_cvar_get_info(
        index,
        null_mut(),
        unused!(),
        unused!(),
        unused!(),
        unused!(),
        null_mut(),
        unused!(),
        &mut binding,
        unused!(),
    )?;
    BACKEND.t_cvar_handle_alloc(index, bound_object(binding, object), handle, count)
}

pub unsafe fn t_pvar_handle_alloc(
    session: *mut c_void,
    index: c_int,
    object: *mut c_void,
    handle: &mut Pvar,
    count: &mut c_int,
) -> Result {
    let mut binding = MPI_T_BIND_NO_OBJECT;
    // MPICH 4.0 crashes when it has no variables and is asked about one.
    if !(0..crate::argument::output(|count| BACKEND.t_pvar_get_num(count))?).contains(&index) {
        return crate::errors::raised(MPI_T_ERR_INVALID_INDEX);
    }
    BACKEND.t_pvar_get_info(
        index,
        null_mut(),
        unused!(),
        unused!(),
        unused!(),
        unused!(),
        unused!(),
        null_mut(),
        unused!(),
        &mut binding,
        unused!(),
        unused!(),
        unused!(),
    )?;
    BACKEND.t_pvar_handle_alloc(session, index, bound_object(binding, object), handle, count)
}

pub unsafe fn t_event_handle_alloc(
    index: c_int,
    object: *mut c_void,
    hints: Info,
    registration: &mut *mut c_void,
) -> Result {
    let mut binding = MPI_T_BIND_NO_OBJECT;
    BACKEND.t_event_get_info(
        index,
        null_mut(),
        unused!(),
        unused!(),
        null_mut(),
        null_mut(),
        unused!(),
        unused!(),
        null_mut(),
        null_mut(),
        unused!(),
        &mut binding,
    )?;
    BACKEND.t_event_handle_alloc(index, bound_object(binding, object), hints, registration)
}

fn safety_out(word: c_int) -> c_int {
    front().constant_out(backend().constant_in::<CbSafety>(word))
}

fn bind_unless_null(target: Target, function: Callback) -> Result<Callback> {
    if function.0 == 0 { Ok(function) } else { bind(target, function.0) }
}

pub unsafe fn t_event_register_callback(
    registration: *mut c_void,
    safety: CbSafety,
    hints: Info,
    data: *mut c_void,
    function: Callback,
) -> Result {
    type OnEvent = unsafe extern "C" fn(usize, usize, c_int, usize);
    unsafe extern "C" fn on_event(
        event: usize,
        registration: usize,
        safety: c_int,
        data: usize,
        function: OnEvent,
    ) {
        function(event, registration, safety_out(safety), data);
    }
    let function = bind_unless_null(on_event as Target, function)?;
    BACKEND.t_event_register_callback(registration, safety, hints, data, function)
}

/// By registration. These callbacks have no argument to spare for a trampoline.
static DROPPED_HANDLERS: Shared<Map<usize, Callback>> = Shared::new(map());

pub unsafe fn t_event_set_dropped_handler(registration: *mut c_void, function: Callback) -> Result {
    type OnDropped = unsafe extern "C" fn(Count, usize, c_int, c_int, usize);
    unsafe extern "C" fn on_dropped(
        count: Count,
        registration: usize,
        source: c_int,
        safety: c_int,
        data: usize,
    ) {
        let function = DROPPED_HANDLERS.lock().get(&registration).copied().unwrap_or_default();
        if let Some(function) = transmute::<Callback, Option<OnDropped>>(function) {
            function(count, registration, source, safety_out(safety), data);
        }
    }
    DROPPED_HANDLERS.lock().insert(registration.addr(), function);
    BACKEND.t_event_set_dropped_handler(registration, Callback(on_dropped as OnDropped as usize))
}

pub unsafe fn t_event_handle_free(
    registration: *mut c_void,
    data: *mut c_void,
    function: Callback,
) -> Result {
    type OnFree = unsafe extern "C" fn(usize, c_int, usize);
    unsafe extern "C" fn on_free(
        registration: usize,
        safety: c_int,
        data: usize,
        _: usize,
        function: OnFree,
    ) {
        function(registration, safety_out(safety), data);
    }
    DROPPED_HANDLERS.lock().remove(&registration.addr());
    BACKEND.t_event_handle_free(registration, data, bind_unless_null(on_free as Target, function)?)
}
