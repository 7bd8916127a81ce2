//! Each function here is named after a type of callback, and gives a C function for the front that
//! calls the Fortran procedure. Where there is an `extra_state`, that carries the procedures.

use super::attributes;
use crate::dispatch::FrontCodec;
use crate::dispatch::trampolines::{Target, bind_word};
use crate::objects::integers::toint;
use crate::prelude::*;

type Procedure = *mut c_void;

/// Calls a procedure with the addresses of the arguments, and one more for its error code.
macro_rules! call {
    ($procedure:expr, $($argument:expr),*) => {{
        let mut code: c_int = 0;
        let procedure: unsafe extern "C" fn($(call!(@pointer $argument),)* *mut c_int) = transmute($procedure);
        procedure($(std::ptr::from_mut($argument).cast(),)* &mut code);
        code
    }};
    (@pointer $argument:expr) => { *mut c_void };
}

fn integer_for<F: FrontCodec, H: Handle>(word: usize) -> c_int {
    toint(F::FRONT, H::new(F::FRONT.codec.handle_in(H::KIND, word)))
}

unsafe fn integer_at<F: FrontCodec, H: Handle>(place: *const c_void) -> c_int {
    toint(F::FRONT, H::new(F::FRONT.codec.read_handle(H::KIND, place)))
}

/// If there is no memory, the call refuses the null pointer.
fn bound(target: Target, procedure: Procedure) -> Callback {
    bind_word(target, procedure.addr()).unwrap_or_default()
}

pub fn user_function<F: FrontCodec>(procedure: Procedure) -> Callback {
    type Reduce = unsafe extern "C" fn(usize, usize, usize, *mut c_int);
    unsafe extern "C" fn reduce<F: FrontCodec>(
        input: usize,
        inout: usize,
        length: usize,
        datatype: *const c_void,
        procedure: Reduce,
    ) {
        procedure(input, inout, length, &mut integer_at::<F, Datatype>(datatype));
    }
    bound(reduce::<F> as Target, procedure)
}

pub use user_function as user_function_c;

type Handler = unsafe extern "C" fn(*mut c_int, usize);

unsafe extern "C" fn on_error<F: FrontCodec, H: Handle>(
    object: *const c_void,
    code: usize,
    _: usize,
    _: usize,
    procedure: Handler,
) {
    procedure(&mut integer_at::<F, H>(object), code);
}

macro_rules! handlers {
    ($($name:ident: $object:ty),*) => {$(
        pub fn $name<F: FrontCodec>(procedure: Procedure) -> Callback {
            bound(on_error::<F, $object> as Target, procedure)
        }
    )*};
}
handlers!(comm_errhandler_function: Comm, win_errhandler_function: Win);
handlers!(file_errhandler_function: File, session_errhandler_function: Session);

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Context {
    procedures: [usize; 3],
    extra_state: Aint,
    /// Whether values are default integers, as in MPI-1.
    narrow: bool,
}

/// Callbacks outlive their keyval, so this stays. Keyvals that are alike share one.
pub fn context(given: &[Procedure], extra_state: Aint, narrow: bool) -> *mut c_void {
    static CONTEXTS: Lock<Map<Context, &'static Context>> = Lock::new(map());
    let procedures = std::array::from_fn(|position| given.get(position).map_or(0, |it| it.addr()));
    let context = Context { procedures, extra_state, narrow };
    let lasting = *CONTEXTS.lock().entry(context).or_insert_with(|| Box::leak(Box::new(context)));
    std::ptr::from_ref(lasting).cast_mut().cast()
}

/// The vendors pass a request's own `extra_state` variable on, and programs write to it.
pub fn context_of_request(given: [Procedure; 3], extra_state: *mut c_void) -> *mut c_void {
    let context = Context {
        procedures: given.map(|it| it.addr()),
        extra_state: extra_state as Aint,
        narrow: false,
    };
    Box::into_raw(Box::new(context)).cast()
}

// An `Aint` also serves as a narrow integer, since the low half comes first.
unsafe extern "C" fn copy<F: FrontCodec, H: Handle>(
    object: usize,
    mut keyval: c_int,
    context: &Context,
    value: *mut c_void,
    copied: &mut *mut c_void,
    flag: &mut c_int,
) -> c_int {
    let (mut old, mut new, mut state) =
        (attributes::integer(value), 0 as Aint, context.extra_state);
    *flag = 0;
    let code = call!(
        context.procedures[0],
        &mut integer_for::<F, H>(object),
        &mut keyval,
        &mut state,
        &mut old,
        &mut new,
        flag
    );
    let [old, new] = [old, new].map(|it| attributes::read((&raw const it).cast(), context.narrow));
    if *flag != 0 {
        // What C has set stays a pointer.
        *copied = if new == old { value } else { attributes::cell(new) };
    }
    code
}

unsafe extern "C" fn delete<F: FrontCodec, H: Handle>(
    object: usize,
    mut keyval: c_int,
    value: *mut c_void,
    context: &Context,
) -> c_int {
    let (mut value, mut state) = (attributes::integer(value), context.extra_state);
    call!(
        context.procedures[1],
        &mut integer_for::<F, H>(object),
        &mut keyval,
        &mut value,
        &mut state
    )
}

unsafe extern "C" fn query(context: &Context, status: &mut c_int) -> c_int {
    call!(context.procedures[0], &mut *(context.extra_state as *mut Aint), status)
}

unsafe extern "C" fn free(context: Box<Context>) -> c_int {
    call!(context.procedures[1], &mut *(context.extra_state as *mut Aint))
}

unsafe extern "C" fn cancel(context: &Context, is_complete: c_int) -> c_int {
    call!(
        context.procedures[2],
        &mut *(context.extra_state as *mut Aint),
        &mut c_int::from(is_complete != 0)
    )
}

unsafe extern "C" fn convert<F: FrontCodec, C, const WRITES: usize>(
    memory: &mut u8,
    datatype: usize,
    mut count: C,
    file: &mut u8,
    mut position: i64,
    context: &Context,
) -> c_int {
    let (mut datatype, mut state) = (integer_for::<F, Datatype>(datatype), context.extra_state);
    call!(
        context.procedures[WRITES],
        memory,
        &mut datatype,
        &mut count,
        file,
        &mut position,
        &mut state
    )
}

unsafe extern "C" fn measure<F: FrontCodec>(
    datatype: usize,
    extent: &mut Aint,
    context: &Context,
) -> c_int {
    call!(context.procedures[2], &mut integer_for::<F, Datatype>(datatype), extent, &mut {
        context.extra_state
    })
}

macro_rules! with_context {
    ($($name:ident: $function:expr),* $(,)?) => {$(
        #[allow(clippy::extra_unused_type_parameters)]
        pub fn $name<F: FrontCodec>(_: Procedure, _position: usize) -> Callback {
            Callback($function as *const () as usize)
        }
    )*};
}
with_context! {
    comm_copy_attr_function: copy::<F, Comm>, comm_delete_attr_function: delete::<F, Comm>,
    type_copy_attr_function: copy::<F, Datatype>, type_delete_attr_function: delete::<F, Datatype>,
    win_copy_attr_function: copy::<F, Win>, win_delete_attr_function: delete::<F, Win>,
    copy_function: copy::<F, Comm>, delete_function: delete::<F, Comm>,
    grequest_query_function: query, grequest_free_function: free, grequest_cancel_function: cancel,
    datarep_extent_function: measure::<F>,
}

/// `MPI_CONVERSION_FN_NULL` has many spellings, and a program may have an address of its own for each.
fn conversion<F: FrontCodec, C>(procedure: Procedure, position: usize) -> Callback {
    let name = anympi_backends::rebind::symbol_at(procedure.addr()).unwrap_or_default();
    let functions = [convert::<F, C, 0> as *const (), convert::<F, C, 1> as _];
    Callback(if name.to_lowercase().contains("mpi_conversion_fn_null") {
        0
    } else {
        functions[position].addr()
    })
}

pub fn datarep_conversion_function<F: FrontCodec>(
    procedure: Procedure,
    position: usize,
) -> Callback {
    conversion::<F, c_int>(procedure, position)
}

pub fn datarep_conversion_function_c<F: FrontCodec>(
    procedure: Procedure,
    position: usize,
) -> Callback {
    conversion::<F, Count>(procedure, position)
}
