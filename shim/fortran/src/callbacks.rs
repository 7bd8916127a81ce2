//! Each function here is named after a type of callback, and gives a C function for the front that
//! calls the Fortran procedure. Where there is an `extra_state`, that carries the procedures.

use crate::binding::{Address, Binding, Int, StatusInC, narrowed};
use crate::front::services;
use crate::{attributes, handles, sentinels};
use anympi_abi::*;
use std::collections::BTreeMap;
use std::ffi::{c_int, c_void};
use std::mem::transmute;
use std::sync::{Mutex, PoisonError};

type Procedure = Address;
type Target = *const ();

/// Calls a procedure with the addresses of the arguments, and one more for its error code.
macro_rules! call {
    ($procedure:expr, $($argument:expr),*) => {{
        let mut code = B::Int::from(0);
        let procedure: unsafe extern "C" fn($(call!(@pointer $argument),)* *mut B::Int) = transmute($procedure);
        procedure($(std::ptr::from_mut($argument).cast(),)* &mut code);
        code.narrow()
    }};
    (@pointer $argument:expr) => { *mut c_void };
}

unsafe fn handle_for<B: Binding, H: Handle>(word: usize) -> B::Handle {
    let handle = if H::KIND == HandleKind::File { word } else { narrowed::<B>(word) };
    handles::from_c::<B>(H::KIND, handle, const { handles::integer_of::<B>(H::KIND.null()) })
}

unsafe fn handle_at<B: Binding, H: Handle>(place: *const c_void) -> B::Handle {
    let is_narrow = handles::is_as_in_c::<B>(H::KIND);
    handle_for::<B, H>(if is_narrow { *place.cast::<u32>() as usize } else { *place.cast() })
}

/// If there is no memory, the call refuses the null pointer.
fn bound(target: Target, procedure: Procedure) -> Callback {
    Callback(services().bind(target, procedure.addr()))
}

pub fn user_function<B: Binding>(procedure: Procedure) -> Callback {
    unsafe extern "C" fn reduce<B: Binding, const BY_REFERENCE: bool>(
        mut input: usize,
        mut inout: usize,
        length: usize,
        datatype: *const c_void,
        procedure: unsafe extern "C" fn(usize, usize, usize, *mut B::Handle),
    ) {
        let pass = |address: &mut usize| {
            if BY_REFERENCE { std::ptr::from_mut(address).expose_provenance() } else { *address }
        };
        procedure(
            pass(&mut input),
            pass(&mut inout),
            length,
            &mut handle_at::<B, Datatype>(datatype),
        );
    }
    let is_by_reference = B::IS_MODERN && sentinels::passes_values_by_reference::<B>();
    bound(
        if is_by_reference { reduce::<B, true> as Target } else { reduce::<B, false> as Target },
        procedure,
    )
}

pub use user_function as user_function_c;

unsafe extern "C" fn on_error<B: Binding, H: Handle>(
    object: *const c_void,
    code: &c_int,
    _: usize,
    _: usize,
    procedure: unsafe extern "C" fn(*mut B::Handle, *mut B::Int),
) {
    procedure(&mut handle_at::<B, H>(object), &mut B::Int::from(*code));
}

macro_rules! handlers {
    ($($name:ident: $object:ty),*) => {$(
        pub fn $name<B: Binding>(procedure: Procedure) -> Callback {
            bound(on_error::<B, $object> as Target, procedure)
        }
    )*};
}
handlers!(comm_errhandler_function: Comm, win_errhandler_function: Win);
handlers!(file_errhandler_function: File, session_errhandler_function: Session);

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Context {
    procedures: [usize; 3],
    extra_state: Aint,
    /// Whether values are default integers, as in MPI-1.
    narrow: bool,
}

/// Callbacks outlive their keyval, so this stays. Keyvals that are alike share one.
pub unsafe fn context<B: Binding>(
    given: &[Procedure],
    extra_state: Address,
    narrow: bool,
) -> Address {
    static CONTEXTS: Mutex<BTreeMap<Context, &'static Context>> = Mutex::new(BTreeMap::new());
    let procedures = std::array::from_fn(|position| given.get(position).map_or(0, |it| it.addr()));
    let context =
        Context { procedures, extra_state: attributes::read::<B>(extra_state, narrow), narrow };
    let lasting = *CONTEXTS
        .lock()
        .unwrap_or_else(PoisonError::into_inner)
        .entry(context)
        .or_insert_with(|| Box::leak(Box::new(context)));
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
unsafe extern "C" fn copy<B: Binding, H: Handle>(
    object: usize,
    keyval: c_int,
    context: &Context,
    value: *mut c_void,
    copied: &mut *mut c_void,
    flag: &mut c_int,
) -> c_int {
    let (mut old, mut new, mut state) =
        (services().attribute_integer(value), 0 as Aint, context.extra_state);
    let mut is_copied = B::Int::from(0);
    let code = call!(
        context.procedures[0],
        &mut handle_for::<B, H>(object),
        &mut B::Int::from(keyval),
        &mut state,
        &mut old,
        &mut new,
        &mut is_copied
    );
    *flag = (is_copied.narrow() != 0).into();
    let [old, new] =
        [old, new].map(|it| attributes::read::<B>((&raw const it) as Address, context.narrow));
    if *flag != 0 {
        // What C has set stays a pointer.
        *copied = if new == old { value } else { services().attribute_cell(new) };
    }
    code
}

unsafe extern "C" fn delete<B: Binding, H: Handle>(
    object: usize,
    keyval: c_int,
    value: *mut c_void,
    context: &Context,
) -> c_int {
    let (mut value, mut state) = (services().attribute_integer(value), context.extra_state);
    call!(
        context.procedures[1],
        &mut handle_for::<B, H>(object),
        &mut B::Int::from(keyval),
        &mut value,
        &mut state
    )
}

unsafe extern "C" fn query<B: Binding>(context: &Context, status: *mut StatusInC<B>) -> c_int {
    let mut own = B::status_from_c(&status.read_unaligned());
    let code = call!(context.procedures[0], &mut *(context.extra_state as *mut Aint), &mut own);
    status.write_unaligned(B::status_to_c(&own));
    code
}

unsafe extern "C" fn free<B: Binding>(context: Box<Context>) -> c_int {
    call!(context.procedures[1], &mut *(context.extra_state as *mut Aint))
}

unsafe extern "C" fn cancel<B: Binding>(context: &Context, is_complete: c_int) -> c_int {
    call!(
        context.procedures[2],
        &mut *(context.extra_state as *mut Aint),
        &mut B::Int::from((is_complete != 0).into())
    )
}

unsafe extern "C" fn convert<B: Binding, C, const WRITES: usize>(
    memory: &mut u8,
    datatype: usize,
    mut count: C,
    file: &mut u8,
    mut position: i64,
    context: &Context,
) -> c_int {
    let (mut datatype, mut state) = (handle_for::<B, Datatype>(datatype), context.extra_state);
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

unsafe extern "C" fn measure<B: Binding>(
    datatype: usize,
    extent: &mut Aint,
    context: &Context,
) -> c_int {
    call!(context.procedures[2], &mut handle_for::<B, Datatype>(datatype), extent, &mut {
        context.extra_state
    })
}

macro_rules! with_context {
    ($($name:ident: $function:expr),* $(,)?) => {$(
        pub fn $name<B: Binding>(_: Procedure, _position: usize) -> Callback {
            Callback($function as *const () as usize)
        }
    )*};
}
with_context! {
    comm_copy_attr_function: copy::<B, Comm>, comm_delete_attr_function: delete::<B, Comm>,
    type_copy_attr_function: copy::<B, Datatype>, type_delete_attr_function: delete::<B, Datatype>,
    win_copy_attr_function: copy::<B, Win>, win_delete_attr_function: delete::<B, Win>,
    copy_function: copy::<B, Comm>, delete_function: delete::<B, Comm>,
    grequest_query_function: query::<B>, grequest_free_function: free::<B>,
    grequest_cancel_function: cancel::<B>,
    datarep_extent_function: measure::<B>,
}

/// `MPI_CONVERSION_FN_NULL` has many spellings, and a program may have an address of its own for each.
fn conversion<B: Binding, C>(procedure: Procedure, position: usize) -> Callback {
    let name = anympi_backends::rebind::symbol_at(procedure.addr()).unwrap_or_default();
    let functions = [convert::<B, C, 0> as *const (), convert::<B, C, 1> as _];
    Callback(if name.to_lowercase().contains("mpi_conversion_fn_null") {
        0
    } else {
        functions[position].addr()
    })
}

pub fn datarep_conversion_function<B: Binding>(procedure: Procedure, position: usize) -> Callback {
    conversion::<B, c_int>(procedure, position)
}

pub fn datarep_conversion_function_c<B: Binding>(
    procedure: Procedure,
    position: usize,
) -> Callback {
    conversion::<B, Count>(procedure, position)
}
