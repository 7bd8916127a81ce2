//! The tool interface: the parts that hide handles or callbacks, and events where there are none.

use crate::dispatch::trampolines::{Context, Target, bind};
use crate::prelude::*;
use crate::support::lasting;

/// Turns a pointer to a handle of the front's into one to the backend's, which may keep the pointer.
unsafe fn bound_object(
    front: &'static Front,
    binding: Binding,
    object: *mut c_void,
) -> *mut c_void {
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
    // The backend knows nothing of an object that the hub emulates.
    let canonical = Some(front.codec.read_handle(kind, object)).filter(|&bits| bits as isize >= 0);
    let word = backend().handle_out(kind, canonical.unwrap_or(kind.null()));
    std::ptr::from_ref(lasting([word, 0])).cast_mut().cast()
}

/// Somewhere to write for each output that we do not need, since not all libraries take null.
macro_rules! unused {
    () => {
        [0usize; 1].as_mut_ptr().cast()
    };
}

pub unsafe fn t_cvar_handle_alloc(
    front: &'static Front,
    index: c_int,
    object: *mut c_void,
    handle: &mut *mut c_void,
    count: &mut c_int,
) -> Result {
    let mut binding = MPI_T_BIND_NO_OBJECT;
    MPI.t_cvar_get_info(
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
    MPI.t_cvar_handle_alloc(index, bound_object(front, binding, object), handle, count)
}

pub unsafe fn t_pvar_handle_alloc(
    front: &'static Front,
    session: *mut c_void,
    index: c_int,
    object: *mut c_void,
    handle: &mut Pvar,
    count: &mut c_int,
) -> Result {
    let mut binding = MPI_T_BIND_NO_OBJECT;
    // MPICH 4.0 crashes when it has no variables and is asked about one.
    if !(0..output(|count| MPI.t_pvar_get_num(count))?).contains(&index) {
        return raised(MPI_T_ERR_INVALID_INDEX);
    }
    MPI.t_pvar_get_info(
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
    MPI.t_pvar_handle_alloc(session, index, bound_object(front, binding, object), handle, count)
}

pub unsafe fn t_event_handle_alloc(
    front: &'static Front,
    index: c_int,
    object: *mut c_void,
    hints: Info,
    registration: &mut *mut c_void,
) -> Result {
    let mut binding = MPI_T_BIND_NO_OBJECT;
    MPI.t_event_get_info(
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
    MPI.t_event_handle_alloc(index, bound_object(front, binding, object), hints, registration)
}

fn safety_out(front: &'static Front, word: c_int) -> c_int {
    front.codec.constant_out(backend().constant_in::<CbSafety>(word))
}

fn bind_unless_null(front: &'static Front, target: Target, function: Callback) -> Result<Callback> {
    if function.0 == 0 { Ok(function) } else { bind(target, front, function) }
}

pub unsafe fn t_event_register_callback(
    front: &'static Front,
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
        &Context { function, front }: &Context,
    ) {
        transmute::<Callback, OnEvent>(function)(
            event,
            registration,
            safety_out(front, safety),
            data,
        );
    }
    let function = bind_unless_null(front, on_event as Target, function)?;
    MPI.t_event_register_callback(registration, safety, hints, data, function)
}

/// By registration. These callbacks have no argument to spare for a trampoline.
static DROPPED_HANDLERS: Lock<Map<usize, (&'static Front, Callback)>> = Lock::new(map());

pub unsafe fn t_event_set_dropped_handler(
    front: &'static Front,
    registration: *mut c_void,
    function: Callback,
) -> Result {
    type OnDropped = unsafe extern "C" fn(Count, usize, c_int, c_int, usize);
    unsafe extern "C" fn on_dropped(
        count: Count,
        registration: usize,
        source: c_int,
        safety: c_int,
        data: usize,
    ) {
        let handler = DROPPED_HANDLERS.lock().get(&registration).copied();
        if let Some((front, function)) = handler
            && let Some(function) = transmute::<Callback, Option<OnDropped>>(function)
        {
            function(count, registration, source, safety_out(front, safety), data);
        }
    }
    DROPPED_HANDLERS.lock().insert(registration.addr(), (front, function));
    MPI.t_event_set_dropped_handler(registration, Callback(on_dropped as OnDropped as usize))
}

pub unsafe fn t_event_handle_free(
    front: &'static Front,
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
        &Context { function, front }: &Context,
    ) {
        transmute::<Callback, OnFree>(function)(registration, safety_out(front, safety), data);
    }
    DROPPED_HANDLERS.lock().remove(&registration.addr());
    MPI.t_event_handle_free(
        registration,
        data,
        bind_unless_null(front, on_free as Target, function)?,
    )
}

/// There are no events to offer. The backend still says whether the interface is initialised.
pub fn t_event_get_num(count: &mut c_int) -> Result {
    MPI.t_category_get_num(&mut 0).map(|()| *count = 0)
}

pub use t_event_get_num as t_source_get_num;

pub fn t_category_get_num_events(category: c_int, count: &mut c_int) -> Result {
    let categories = output(|count| MPI.t_category_get_num(count))?;
    *count = 0;
    raised(if (0..categories).contains(&category) { MPI_SUCCESS } else { MPI_T_ERR_INVALID_INDEX })
}

pub fn t_category_get_events(category: c_int, length: c_int, _: *mut c_int) -> Result {
    require(length >= 0, MPI_T_ERR_INVALID, "the length is negative")?;
    t_category_get_num_events(category, &mut 0)
}
