//! Error handlers, and the program's own error classes and codes.

use crate::chapters::process::prepare_for_session_handler;
use crate::dispatch::arguments::write_text;
use crate::errors::codes::{self, Parts, USER_CODES, UserCode};
use crate::errors::handlers;
use crate::objects::sessions;
use crate::prelude::*;
use std::sync::atomic::{AtomicI32, Ordering};

macro_rules! creators {
    ($($name:ident: $kind:ident),*) => {$(
        pub fn $name(front: &'static Front, function: Callback, new: &mut Errhandler) -> Result {
            if function.0 == 0 {
                return Err(null_pointer("the function"));
            }
            if HandleKind::$kind == HandleKind::Session {
                prepare_for_session_handler(front)?;
            }
            handlers::create(front, HandleKind::$kind, function).map(|made| *new = made)
        }
    )*};
}
creators!(comm_create_errhandler: Comm, win_create_errhandler: Win);
creators!(file_create_errhandler: File, session_create_errhandler: Session);

/// A filled-in session is a communicator, and the backend would complain of that.
fn bits_of<H: Handle>(object: H) -> Result<usize> {
    if H::KIND == HandleKind::Session {
        sessions::check(Session(object.bits()))?;
    }
    Ok(object.bits())
}

pub fn get_errhandler<H: Handle>(object: H, errhandler: &mut Errhandler) -> Result {
    handlers::get(H::KIND, bits_of(object)?).map(|current| *errhandler = current)
}

pub fn set_errhandler<H: Handle>(
    front: &'static Front,
    object: H,
    errhandler: Errhandler,
) -> Result {
    handlers::follow_rule_of(front);
    handlers::set(H::KIND, bits_of(object)?, errhandler)
}

pub fn call_errhandler<H: Handle>(object: H, code: Code) -> Result {
    let function = match H::KIND {
        HandleKind::Comm => Function::CommCallErrhandler,
        HandleKind::Win => Function::WinCallErrhandler,
        HandleKind::File => Function::FileCallErrhandler,
        _ => Function::SessionCallErrhandler,
    };
    handlers::call(H::KIND, bits_of(object)?, code, function)
}

pub fn errhandler_free(errhandler: &mut Errhandler) -> Result {
    if [MPI_ERRORS_ARE_FATAL, MPI_ERRORS_ABORT, MPI_ERRORS_RETURN].contains(errhandler) {
        *errhandler = MPI_ERRHANDLER_NULL;
        return Ok(());
    }
    MPI.errhandler_free(errhandler)
}

fn wrong(cause: &str) -> Error {
    Error::new(MPI_ERR_ARG, cause)
}

fn known_class(code: Code) -> Result<Code> {
    codes::class_of(code).ok_or_else(|| wrong("there is no such error code"))
}

pub fn error_class(code: Code, class: &mut Code) -> Result {
    known_class(code).map(|known| *class = known)
}

pub unsafe fn error_string(
    front: &'static Front,
    code: Code,
    text: *mut c_char,
    length: &mut c_int,
) -> Result {
    // Where a front's codes are bare classes, the latest message is the best that we can give.
    let latest = codes::latest_of(known_class(code).and(Ok(code))?);
    let code = if codes::to_front(front.abi, latest) == codes::to_front(front.abi, code) {
        latest
    } else {
        code
    };
    let room = front.abi.limits.max_error_string;
    *length = write_text(&codes::bytes_of_text(code), non_null(text, "string")?, room);
    Ok(())
}

/// The value behind `MPI_LASTUSEDCODE`, which changes while the program may hold its address.
static LAST_USED: AtomicI32 = AtomicI32::new(0);

pub fn last_used_code(front: &'static Front) -> *mut c_int {
    LAST_USED.fetch_max(front.abi.limits.err_lastcode as i32, Ordering::Relaxed);
    LAST_USED.as_ptr()
}

pub fn add_error_class(front: &'static Front, class: &mut Code) -> Result {
    let mut all = USER_CODES.lock();
    let index = all.insert(UserCode { class: MPI_SUCCESS, text: None, codes: 0 });
    *class = Parts::User(index).code();
    all.get_mut(index).expect("it was just added").class = *class;
    LAST_USED.fetch_max(codes::to_front(front.abi, *class), Ordering::Relaxed);
    Ok(())
}

fn user_index(code: Code) -> Option<usize> {
    if let Parts::User(index) = Parts::of(code) { Some(index) } else { None }
}

fn with_user_code<T>(code: Code, work: impl FnOnce(&mut UserCode) -> Result<T>) -> Result<T> {
    let mut all = USER_CODES.lock();
    let user = user_index(code).and_then(|index| all.get_mut(index));
    work(user.ok_or_else(|| wrong("the program has added no such error class or code"))?)
}

/// A predefined class is never removed, and so keeps no count.
fn count_codes(class: Code, change: isize) {
    let mut all = USER_CODES.lock();
    if let Some(class) = user_index(class).and_then(|index| all.get_mut(index)) {
        class.codes = class.codes.saturating_add_signed(change);
    }
}

pub fn add_error_code(class: Code, code: &mut Code) -> Result {
    if known_class(class)? != class {
        return Err(wrong("the error class is only a code"));
    }
    count_codes(class, 1);
    *code = Parts::User(USER_CODES.lock().insert(UserCode { class, text: None, codes: 0 })).code();
    Ok(())
}

pub fn add_error_string(front: &'static Front, code: Code, text: &CStr) -> Result {
    if text.count_bytes() > front.abi.limits.max_error_string {
        return Err(wrong("the string is longer than MPI_MAX_ERROR_STRING"));
    }
    with_user_code(code, |user| Ok(user.text.replace(text.into()))).map(drop)
}

pub fn remove_error_string(code: Code) -> Result {
    with_user_code(code, |user| user.text.take().ok_or_else(|| wrong("it has no string"))).map(drop)
}

fn remove(code: Code, is_class: bool) -> Result<Code> {
    let class = with_user_code(code, |user| match user {
        _ if (user.class == code) != is_class => {
            Err(wrong("a class is not a code, nor the reverse"))
        }
        UserCode { text: None, codes: 0, class } => Ok(*class),
        _ => Err(wrong("its string and its codes must be removed first")),
    })?;
    user_index(code).and_then(|index| USER_CODES.lock().remove(index));
    Ok(class)
}

pub fn remove_error_code(code: Code) -> Result {
    remove(code, false).map(|class| count_codes(class, -1))
}

pub fn remove_error_class(front: &'static Front, class: Code) -> Result {
    remove(class, true)?;
    if LAST_USED.load(Ordering::Relaxed) == codes::to_front(front.abi, class) {
        let last = USER_CODES.lock().last(|index, user| user_index(user.class) == Some(index));
        let last = last.map_or(0, |index| codes::to_front(front.abi, Parts::User(index).code()));
        LAST_USED.store(last, Ordering::Relaxed);
        last_used_code(front);
    }
    Ok(())
}
