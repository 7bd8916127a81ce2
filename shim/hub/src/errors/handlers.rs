//! Brings each error to the handler that the front's rules name.
//!
//! Backends differ in whose handler takes an error without an object. So when the backend calls one
//! of ours for `MPI_COMM_WORLD` or `MPI_COMM_SELF`, we only take note, and decide once the call has
//! returned. As soon as the program sets a handler on either, both get handlers of ours.

use super::{codes, swallowed};
use crate::argument::output;
use crate::prelude::*;
use crate::served::lifecycle;
use crate::shared::{Map, map};
use crate::side::Loan;
use crate::table::ErrorsGo;
use crate::trampoline::{self, Target};
use anympi_backends::Vendor;
use std::cell::Cell;

/// A predefined handler's canonical handle, or the address of a function of the program's.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Handler(usize);

const FATAL: Handler = Handler(MPI_ERRORS_ARE_FATAL.0);
const ABORT: Handler = Handler(MPI_ERRORS_ABORT.0);
const RETURN: Handler = Handler(MPI_ERRORS_RETURN.0);

struct Handlers {
    /// What each of the backend's handles means. An entry is replaced when its handle is reused.
    meanings: Map<Errhandler, Handler>,
    /// Our own handlers that act as a predefined one.
    stand_ins: Map<(HandleKind, Handler), Errhandler>,
    /// Those of the two predefined communicators, once the program has set one.
    predefined: Map<Comm, Handler>,
}

static HANDLERS: Shared<Handlers> =
    Shared::new(Handlers { meanings: map(), stand_ins: map(), predefined: map() });

thread_local! {
    /// The predefined communicator on which the backend has just raised an error.
    static DEFERRED: Cell<Option<Comm>> = const { Cell::new(None) };
    /// The code of the program's own that a callback has just returned.
    static HANDED: Cell<Option<Code>> = const { Cell::new(None) };
}

fn meaning(errhandler: Errhandler) -> Handler {
    let own = HANDLERS.lock().meanings.get(&errhandler).copied();
    own.unwrap_or(if errhandler.is_predefined() { Handler(errhandler.0) } else { FATAL })
}

/// Makes a handler of the backend's that runs `function`.
pub fn create(kind: HandleKind, function: Callback) -> Result<Errhandler> {
    unsafe extern "C" fn on_error<H: Handle>(
        object: *const c_void,
        code: *const c_int,
        _: usize,
        _: usize,
        handler: usize,
    ) {
        let object =
            if object.is_null() { H::NULL.bits() } else { backend().read_handle(H::KIND, object) };
        if H::KIND == HandleKind::Comm && [MPI_COMM_WORLD.0, MPI_COMM_SELF.0].contains(&object) {
            DEFERRED.set(Some(Comm(object)));
        } else {
            Handler(handler).run(
                H::KIND,
                object,
                restored(backend().code_in(*code), HANDED.get()),
                None,
            );
        }
        swallowed::note(*code);
    }
    swallowed::watch();
    let bind = |target| trampoline::bind(target, function.0);
    // SAFETY: each trampoline has the signature that its call asks for.
    let errhandler = output(|new| unsafe {
        match kind {
            HandleKind::Comm => {
                BACKEND.comm_create_errhandler(bind(on_error::<Comm> as Target)?, new)
            }
            HandleKind::Win => BACKEND.win_create_errhandler(bind(on_error::<Win> as Target)?, new),
            HandleKind::File => {
                BACKEND.file_create_errhandler(bind(on_error::<File> as Target)?, new)
            }
            _ => BACKEND.session_create_errhandler(bind(on_error::<Session> as Target)?, new),
        }
    })?;
    HANDLERS.lock().meanings.insert(errhandler, Handler(function.0));
    Ok(errhandler)
}

fn stand_in(kind: HandleKind, handler: Handler) -> Result<Errhandler> {
    if let Some(&known) = HANDLERS.lock().stand_ins.get(&(kind, handler)) {
        return Ok(known);
    }
    let new = create(kind, Callback(handler.0))?;
    Ok(*HANDLERS.lock().stand_ins.entry((kind, handler)).or_insert(new))
}

/// Runs before the backend finalises, after which its handles are gone.
pub fn free_stand_ins() {
    let stand_ins = std::mem::take(&mut HANDLERS.lock().stand_ins);
    for mut errhandler in stand_ins.into_values() {
        let _ = BACKEND.errhandler_free(&mut errhandler);
    }
}

/// The handler to give the backend for an object of this kind. Few have `MPI_ERRORS_ABORT`.
pub fn for_backend(kind: HandleKind, errhandler: Errhandler) -> Result<Errhandler> {
    if errhandler == MPI_ERRORS_ABORT { stand_in(kind, ABORT) } else { Ok(errhandler) }
}

pub fn set(kind: HandleKind, object: usize, errhandler: Errhandler) -> Result {
    if kind == HandleKind::Comm && [MPI_COMM_WORLD.0, MPI_COMM_SELF.0].contains(&object) {
        let other = Comm(MPI_COMM_WORLD.0 + MPI_COMM_SELF.0 - object);
        set_on_predefined(Comm(object), errhandler)?;
        if falls_back_to_world() || HANDLERS.lock().predefined.contains_key(&other) {
            return Ok(());
        }
        return set_on_predefined(other, get(kind, other.0)?);
    }
    let errhandler = for_backend(kind, errhandler)?;
    match kind {
        HandleKind::Comm => BACKEND.comm_set_errhandler(Comm(object), errhandler),
        HandleKind::Win => BACKEND.win_set_errhandler(Win(object), errhandler),
        HandleKind::File => BACKEND.file_set_errhandler(File(object), errhandler),
        _ => BACKEND.session_set_errhandler(Session(object), errhandler),
    }
}

/// Recent MPICH releases try the handler that the program has set on `MPI_COMM_SELF`, and then that of
/// `MPI_COMM_WORLD`. That spares them our handlers, which would cost something on each call.
fn falls_back_to_world() -> bool {
    matches!(library().vendor, Vendor::Mpich | Vendor::Mvapich) && swallowed::may_happen()
}

fn set_on_predefined(comm: Comm, errhandler: Errhandler) -> Result {
    let deferring = match errhandler {
        MPI_ERRORS_ARE_FATAL if comm == MPI_COMM_SELF || !falls_back_to_world() => {
            stand_in(HandleKind::Comm, FATAL)?
        }
        _ => for_backend(HandleKind::Comm, errhandler)?,
    };
    BACKEND.comm_set_errhandler(comm, deferring)?;
    let handler = meaning(errhandler);
    HANDLERS.lock().predefined.insert(comm, handler);
    Ok(())
}

/// Gives a predefined handler, which holds no reference, or a new reference to one of the program's.
pub fn get(kind: HandleKind, object: usize) -> Result<Errhandler> {
    let mut errhandler = output(|current| match kind {
        HandleKind::Comm => BACKEND.comm_get_errhandler(Comm(object), current),
        HandleKind::Win => BACKEND.win_get_errhandler(Win(object), current),
        HandleKind::File => BACKEND.file_get_errhandler(File(object), current),
        _ => BACKEND.session_get_errhandler(Session(object), current),
    })?;
    let predefined = Errhandler(meaning(errhandler).0);
    if !predefined.is_predefined() {
        return Ok(errhandler);
    }
    BACKEND.errhandler_free(&mut errhandler).map(|()| predefined)
}

impl Handler {
    fn run(self, kind: HandleKind, object: usize, code: Code, function: Option<Function>) {
        type Own = unsafe extern "C" fn(*mut usize, *mut c_int, ...);
        match self {
            RETURN => {}
            ABORT if kind == HandleKind::Comm => die(Comm(object), code, function),
            _ if Errhandler(self.0).is_predefined() => die(MPI_COMM_WORLD, code, function),
            // SAFETY: the program gave this function as an error handler.
            _ => unsafe {
                let (mut loan, mut code) = (Loan::new(kind, object), front().code_out(code));
                // Open MPI adds the function's name and a null pointer.
                let name = function.map_or(c"", |function| function.facts().name).as_ptr();
                transmute::<usize, Own>(self.0)(&mut loan.word, &mut code, name, null::<c_void>());
            },
        }
    }
}

fn die(comm: Comm, code: Code, function: Option<Function>) -> ! {
    let place = function.map_or(String::new(), |function| format!(" in {}", function.name()));
    let message = format!("fatal error{place}: {}", codes::text(code));
    if !lifecycle::has_world() {
        crate::start::stop(message);
    }
    anympi_backends::settings::say(message);
    let class = front().code_out(codes::class_of(code).unwrap_or(MPI_ERR_OTHER));
    let _ = BACKEND.abort(comm, if class & 0xff == 0 { 1 } else { class });
    std::process::abort()
}

fn of_predefined(comm: Comm) -> Handler {
    HANDLERS.lock().predefined.get(&comm).copied().unwrap_or(FATAL)
}

/// Calls an object's handler.
pub fn call(kind: HandleKind, object: usize, code: Code, function: Function) -> Result {
    let mut errhandler = get(kind, object)?;
    let handler = meaning(errhandler);
    if !errhandler.is_predefined() {
        BACKEND.errhandler_free(&mut errhandler)?;
    }
    handler.run(kind, object, code, Some(function));
    Ok(())
}

fn call_default(code: Code, function: Function) {
    let comms = crate::start::manner().default_handlers.iter();
    let mut handlers = comms.map(|&comm| (comm, of_predefined(comm)));
    let (comm, handler) = handlers.find(|found| found.1 != FATAL).unwrap_or((MPI_COMM_SELF, FATAL));
    handler.run(HandleKind::Comm, comm.0, code, Some(function));
}

fn lacks_object(function: Function, object: usize) -> bool {
    match function.facts().errors {
        ErrorsGo::To(HandleKind::File) => false,
        ErrorsGo::To(_) if function == Function::ErrhandlerFree => true,
        ErrorsGo::To(kind) => {
            let named = STANDARD.handle(object).filter(|named| named.kind == kind);
            object == kind.null() || (object < PREDEFINED_LIMIT && named.is_none())
        }
        errors => errors == ErrorsGo::ToDefault,
    }
}

/// Raises an error that the hub has found.
pub fn raise(code: Code, function: Function, object: usize) {
    // If asking for the handler fails, that failure is raised in its place.
    let _ = match function.facts().errors {
        ErrorsGo::ToFileNull => call(HandleKind::File, MPI_FILE_NULL.0, code, function),
        ErrorsGo::To(kind) if !lacks_object(function, object) => match kind {
            HandleKind::Errhandler => {
                let made = match function {
                    Function::SessionInit => HandleKind::Session,
                    _ => HandleKind::Comm,
                };
                return meaning(Errhandler(object)).run(made, made.null(), code, Some(function));
            }
            _ => call(kind, object, code, function),
        },
        _ => return call_default(code, function),
    };
}

/// Completes the raising of an error that the backend has returned.
pub fn after_failure(code: Code, function: Function, object: usize) -> Code {
    let (code, deferred) = (restored(code, HANDED.take()), DEFERRED.take());
    let is_bad_request = function.facts().errors == ErrorsGo::ToOperation
        && codes::class_of(code) == Some(MPI_ERR_REQUEST);
    if lacks_object(function, object) || is_bad_request {
        call_default(code, function);
    } else if let Some(comm) = deferred {
        of_predefined(comm).run(HandleKind::Comm, comm.0, code, Some(function));
    }
    code
}

/// Converts what a callback of the program's has returned. The backend cannot carry a code of the
/// program's own, so that is kept for when the error comes back.
pub fn hand_to_backend(word: c_int) -> c_int {
    if word == 0 {
        return 0;
    }
    let code = front().code_in(word);
    if matches!(codes::Parts::of(code), codes::Parts::User(_)) {
        HANDED.set(Some(code));
        return backend().code_out(MPI_ERR_OTHER);
    }
    backend().code_out(code)
}

fn restored(code: Code, handed: Option<Code>) -> Code {
    handed.filter(|_| codes::class_of(code) == Some(MPI_ERR_OTHER)).unwrap_or(code)
}
