//! Brings each error to the handler that the front's rules name.
//!
//! Backends differ in whose handler takes an error without an object. So when the backend calls one
//! of ours for `MPI_COMM_WORLD` or `MPI_COMM_SELF`, we only take note, and decide once the call has
//! returned. As soon as the program sets a handler on either, both get handlers of ours.

use super::{codes, swallowed};
use crate::dispatch::trampolines::{Context, Target, bind_word};
use crate::dispatch::{CallbackHandle, ErrorsGo};
use crate::prelude::*;
use std::cell::Cell;

#[derive(Clone, Copy)]
enum Handler {
    Predefined(Errhandler),
    Function(&'static Context),
}

const FATAL: Handler = Handler::Predefined(MPI_ERRORS_ARE_FATAL);

struct Handlers {
    /// What each of the backend's handles means. An entry is replaced when its handle is reused.
    meanings: Map<Errhandler, Handler>,
    /// Our own handlers that act as a predefined one.
    stand_ins: Map<(HandleKind, Errhandler), Errhandler>,
    /// Those of the two predefined communicators, once the program has set one.
    predefined: Map<Comm, Handler>,
    /// The rule of the front through which it has set them.
    defaults: &'static [Comm],
}

static HANDLERS: Lock<Handlers> =
    Lock::new(Handlers { meanings: map(), stand_ins: map(), predefined: map(), defaults: &[] });

thread_local! {
    /// The predefined communicator on which the backend has just raised an error.
    static DEFERRED: Cell<Option<Comm>> = const { Cell::new(None) };
    /// The code of the program's own that a callback has just returned.
    static HANDED: Cell<Option<Code>> = const { Cell::new(None) };
}

fn meaning(errhandler: Errhandler) -> Handler {
    let known = HANDLERS.lock().meanings.get(&errhandler).copied();
    known.unwrap_or(if errhandler.is_predefined() {
        Handler::Predefined(errhandler)
    } else {
        FATAL
    })
}

/// Makes a handler of the backend's that runs a function of the program's.
pub fn create(front: &'static Front, kind: HandleKind, function: Callback) -> Result<Errhandler> {
    create_for(kind, Handler::Function(Context::lasting(front, function)))
}

fn create_for(kind: HandleKind, handler: Handler) -> Result<Errhandler> {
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
            Handler::from_word(handler).run(
                H::KIND,
                object,
                restored(codes::from_backend(*code), HANDED.get()),
                None,
            );
        }
        swallowed::note(*code);
    }
    let bind = |target| bind_word(target, handler.word());
    // SAFETY: each trampoline has the signature that its call asks for.
    let errhandler = output(|new| unsafe {
        match kind {
            HandleKind::Comm => MPI.comm_create_errhandler(bind(on_error::<Comm> as Target)?, new),
            HandleKind::Win => MPI.win_create_errhandler(bind(on_error::<Win> as Target)?, new),
            HandleKind::File => MPI.file_create_errhandler(bind(on_error::<File> as Target)?, new),
            _ => MPI.session_create_errhandler(bind(on_error::<Session> as Target)?, new),
        }
    })?;
    HANDLERS.lock().meanings.insert(errhandler, handler);
    Ok(errhandler)
}

fn stand_in(kind: HandleKind, handler: Errhandler) -> Result<Errhandler> {
    if let Some(&known) = HANDLERS.lock().stand_ins.get(&(kind, handler)) {
        return Ok(known);
    }
    let new = create_for(kind, Handler::Predefined(handler))?;
    Ok(*HANDLERS.lock().stand_ins.entry((kind, handler)).or_insert(new))
}

/// Runs before the backend finalises, after which its handles are gone.
pub fn free_stand_ins() {
    let stand_ins = std::mem::take(&mut HANDLERS.lock().stand_ins);
    for mut errhandler in stand_ins.into_values() {
        let _ = MPI.errhandler_free(&mut errhandler);
    }
}

/// The handler to give the backend for an object of this kind. Few have `MPI_ERRORS_ABORT`.
pub fn for_backend(kind: HandleKind, errhandler: Errhandler) -> Result<Errhandler> {
    if errhandler == MPI_ERRORS_ABORT { stand_in(kind, errhandler) } else { Ok(errhandler) }
}

pub fn follow_rule_of(front: &Front) {
    HANDLERS.lock().defaults = front.default_handlers;
}

pub fn set(kind: HandleKind, object: usize, errhandler: Errhandler) -> Result {
    if kind == HandleKind::Comm && [MPI_COMM_WORLD.0, MPI_COMM_SELF.0].contains(&object) {
        let other = Comm(MPI_COMM_WORLD.0 + MPI_COMM_SELF.0 - object);
        set_on_predefined(Comm(object), errhandler)?;
        // A backend that falls back by itself is spared our handlers, which cost something on each call.
        if has_quirk(Quirk::FallsBackToWorld) || HANDLERS.lock().predefined.contains_key(&other) {
            return Ok(());
        }
        return set_on_predefined(other, get(kind, other.0)?);
    }
    let errhandler = for_backend(kind, errhandler)?;
    match kind {
        HandleKind::Comm => MPI.comm_set_errhandler(Comm(object), errhandler),
        HandleKind::Win => MPI.win_set_errhandler(Win(object), errhandler),
        HandleKind::File => MPI.file_set_errhandler(File(object), errhandler),
        _ => MPI.session_set_errhandler(Session(object), errhandler),
    }
}

fn set_on_predefined(comm: Comm, errhandler: Errhandler) -> Result {
    let deferring = match errhandler {
        MPI_ERRORS_ARE_FATAL if comm == MPI_COMM_SELF || !has_quirk(Quirk::FallsBackToWorld) => {
            stand_in(HandleKind::Comm, errhandler)?
        }
        _ => for_backend(HandleKind::Comm, errhandler)?,
    };
    MPI.comm_set_errhandler(comm, deferring)?;
    let handler = meaning(errhandler);
    HANDLERS.lock().predefined.insert(comm, handler);
    Ok(())
}

/// Gives a predefined handler, which holds no reference, or a new reference to one of the program's.
pub fn get(kind: HandleKind, object: usize) -> Result<Errhandler> {
    let mut errhandler = output(|current| match kind {
        HandleKind::Comm => MPI.comm_get_errhandler(Comm(object), current),
        HandleKind::Win => MPI.win_get_errhandler(Win(object), current),
        HandleKind::File => MPI.file_get_errhandler(File(object), current),
        _ => MPI.session_get_errhandler(Session(object), current),
    })?;
    let Handler::Predefined(predefined) = meaning(errhandler) else { return Ok(errhandler) };
    MPI.errhandler_free(&mut errhandler).map(|()| predefined)
}

impl Handler {
    fn word(self) -> usize {
        match self {
            Self::Predefined(handle) => handle.0,
            Self::Function(context) => std::ptr::from_ref(context).expose_provenance(),
        }
    }

    unsafe fn from_word(word: usize) -> Self {
        let handle = Errhandler(word);
        if handle.is_predefined() {
            Self::Predefined(handle)
        } else {
            Self::Function(&*(word as *const _))
        }
    }

    fn run(self, kind: HandleKind, object: usize, code: Code, function: Option<Function>) {
        type Programs = unsafe extern "C" fn(*mut usize, *mut c_int, ...);
        match self {
            Self::Predefined(MPI_ERRORS_RETURN) => {}
            Self::Predefined(MPI_ERRORS_ABORT) if kind == HandleKind::Comm => {
                die(Comm(object), code, function)
            }
            Self::Predefined(_) => die(MPI_COMM_WORLD, code, function),
            // SAFETY: the program gave this function as an error handler.
            Self::Function(&Context { function: handler, front }) => unsafe {
                let mut object = CallbackHandle::new(front, kind, object);
                let mut code = codes::to_front(front.abi, code);
                // Open MPI adds the function's name and a null pointer.
                let name = function.map_or(c"", |function| function.facts().name).as_ptr();
                transmute::<Callback, Programs>(handler)(
                    &mut object.word,
                    &mut code,
                    name,
                    null::<c_void>(),
                );
            },
        }
    }
}

fn die(comm: Comm, code: Code, function: Option<Function>) -> ! {
    let place = function.map_or(String::new(), |function| format!(" in {}", function.name()));
    let message = format!("fatal error{place}: {}", codes::text(code));
    if !has_world() {
        stop(message);
    }
    anympi_backends::settings::say(message);
    let class = codes::class_of(code).unwrap_or(MPI_ERR_OTHER).0;
    let _ = MPI.abort(comm, if class & 0xff == 0 { 1 } else { class });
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
        MPI.errhandler_free(&mut errhandler)?;
    }
    handler.run(kind, object, code, Some(function));
    Ok(())
}

fn call_default(code: Code, function: Function) {
    let comms = HANDLERS.lock().defaults.iter();
    let mut handlers = comms.map(|&comm| (comm, of_predefined(comm)));
    let (comm, handler) = handlers
        .find(|found| !matches!(found.1, Handler::Predefined(MPI_ERRORS_ARE_FATAL)))
        .unwrap_or((MPI_COMM_SELF, FATAL));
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
pub fn hand_to_backend(front: &Front, word: c_int) -> c_int {
    if word == 0 {
        return 0;
    }
    let code = codes::from_front(front.abi, word);
    if matches!(codes::Parts::of(code), codes::Parts::User(_)) {
        HANDED.set(Some(code));
        return codes::to_backend(MPI_ERR_OTHER);
    }
    codes::to_backend(code)
}

fn restored(code: Code, handed: Option<Code>) -> Code {
    handed.filter(|_| codes::class_of(code) == Some(MPI_ERR_OTHER)).unwrap_or(code)
}

/// Sets the handler that a new object was made with.
pub fn set_first(kind: HandleKind, object: usize, errhandler: Errhandler) -> Result {
    let errhandler =
        if errhandler == MPI_ERRHANDLER_NULL { MPI_ERRORS_ARE_FATAL } else { errhandler };
    set(kind, object, errhandler)
}
