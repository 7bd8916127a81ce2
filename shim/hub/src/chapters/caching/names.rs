//! Names of objects. One that is too long for the backend is kept in a hidden attribute.

use super::attributes::set_attr;
use crate::dispatch::arguments::write_text;
use crate::objects::datatypes::{is_absent, is_substituted};
use crate::objects::keyvals;
use crate::prelude::*;

/// The hidden keyval of each kind of object, once one has had a long name.
static KEYVALS: Lock<Map<HandleKind, Keyval>> = Lock::new(map());

fn keyval_of(kind: HandleKind) -> Option<Keyval> {
    KEYVALS.lock().get(&kind).copied()
}

unsafe extern "C" fn forget(_: usize, _: c_int, name: *mut c_char, _: usize) -> c_int {
    drop(CString::from_raw(name));
    0
}

unsafe fn keep<H: Handle>(front: &'static Front, object: H, name: CString) -> Result {
    let keyval = match keyval_of(H::KIND) {
        Some(keyval) => keyval,
        None => {
            let deleter = Callback(forget as *const () as usize);
            let new =
                output(|new| keyvals::create::<H>(front, Callback(0), deleter, new, null_mut()))?;
            *KEYVALS.lock().entry(H::KIND).or_insert(new)
        }
    };
    set_attr(object, keyval, name.into_raw().cast())
}

unsafe fn kept<'a, H: Handle>(object: H) -> Result<Option<&'a CStr>> {
    let Some(keyval) = keyval_of(H::KIND) else { return Ok(None) };
    let (bits, mut name, mut flag) = (object.bits(), null_mut(), 0);
    match H::KIND {
        HandleKind::Comm => MPI.comm_get_attr(Comm(bits), keyval, &mut name, &mut flag),
        HandleKind::Win => MPI.win_get_attr(Win(bits), keyval, &mut name, &mut flag),
        _ => MPI.type_get_attr(Datatype(bits), keyval, &mut name, &mut flag),
    }?;
    Ok((flag != 0).then(|| CStr::from_ptr(name.cast())))
}

pub unsafe fn set_name<H: Handle>(front: &'static Front, object: H, name: &CStr) -> Result {
    let cut = |abi: &Description| {
        let length = name.count_bytes().min(abi.limits.max_object_name - 1);
        CString::new(&name.to_bytes()[..length]).unwrap_or_default()
    };
    let (ours, theirs) = (cut(front.abi), cut(backend().abi()));
    match H::KIND {
        HandleKind::Comm => MPI.comm_set_name(Comm(object.bits()), &theirs),
        HandleKind::Win => MPI.win_set_name(Win(object.bits()), &theirs),
        _ => MPI.type_set_name(Datatype(object.bits()), &theirs),
    }?;
    let is_cut = ours.count_bytes() > theirs.count_bytes();
    if is_cut || kept(object)?.is_some() { keep(front, object, ours) } else { Ok(()) }
}

pub unsafe fn get_name<H: Handle>(
    front: &'static Front,
    object: H,
    name: *mut c_char,
    length: &mut c_int,
) -> Result {
    let (bits, mut theirs) = (object.bits(), [0; STANDARD.limits.max_object_name]);
    // Older libraries refuse null handles, and would name a substitute.
    let is_ours = object == H::NULL || is_absent(Datatype(bits)) || is_substituted(Datatype(bits));
    let text = match STANDARD.handle(bits).filter(|_| is_ours) {
        Some(predefined) => predefined.name.as_bytes(),
        None => {
            match H::KIND {
                HandleKind::Comm => MPI.comm_get_name(Comm(bits), theirs.as_mut_ptr(), length),
                HandleKind::Win => MPI.win_get_name(Win(bits), theirs.as_mut_ptr(), length),
                _ => MPI.type_get_name(Datatype(bits), theirs.as_mut_ptr(), length),
            }?;
            kept(object)?.unwrap_or(CStr::from_ptr(theirs.as_ptr())).to_bytes()
        }
    };
    let room = front.abi.limits.max_object_name;
    *length = write_text(text, non_null(name, "the name")?, room);
    Ok(())
}
