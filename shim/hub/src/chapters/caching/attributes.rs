//! Attributes. The predefined ones point to constants, which must be the front's.

use crate::chapters::environment::last_used_code;
use crate::objects::attributes;
use crate::objects::keyvals::{self, SET_ON_SELF};
use crate::prelude::*;
use crate::support::lasting;

/// Points `value` to another `int`.
unsafe fn replace(value: &mut *mut c_void, convert: impl FnOnce(c_int) -> c_int) {
    let converted = convert(*value.cast::<c_int>());
    *value = std::ptr::from_ref(lasting([converted as usize, 0])).cast_mut().cast();
}

fn converted<C: Constant>(front: &Front, word: c_int) -> c_int {
    front.codec.constant_out(backend().constant_in::<C>(word))
}

pub unsafe fn comm_get_attr(
    front: &'static Front,
    comm: Comm,
    keyval: Keyval,
    value: &mut *mut c_void,
    flag: &mut c_int,
) -> Result {
    MPI.comm_get_attr(comm, keyval, value, flag)?;
    match keyval {
        _ if *flag == 0 => {}
        MPI_IO | MPI_HOST => replace(value, |it| converted::<Rank>(front, it)),
        MPI_LASTUSEDCODE => *value = last_used_code(front).cast(),
        _ => {}
    }
    Ok(())
}

pub unsafe fn set_attr<H: Handle>(object: H, keyval: Keyval, value: *mut c_void) -> Result {
    attributes::retain(value.addr());
    let set = match H::KIND {
        HandleKind::Comm => MPI.comm_set_attr(Comm(object.bits()), keyval, value),
        HandleKind::Win => MPI.win_set_attr(Win(object.bits()), keyval, value),
        _ => MPI.type_set_attr(Datatype(object.bits()), keyval, value),
    };
    set.inspect_err(|_| attributes::release(value.addr()))?;
    if object.bits() == MPI_COMM_SELF.0 {
        SET_ON_SELF.lock().push(keyval);
    }
    Ok(())
}

pub unsafe fn win_get_attr(
    front: &'static Front,
    window: Win,
    keyval: Keyval,
    value: &mut *mut c_void,
    flag: &mut c_int,
) -> Result {
    MPI.win_get_attr(window, keyval, value, flag)?;
    match keyval {
        _ if *flag == 0 => {}
        MPI_WIN_CREATE_FLAVOR => replace(value, |it| converted::<WindowFlavor>(front, it)),
        MPI_WIN_MODEL => replace(value, |it| converted::<WindowModel>(front, it)),
        _ => {}
    }
    Ok(())
}

macro_rules! creators {
    ($($name:ident: $object:ty),*) => {$(
        pub unsafe fn $name(
            front: &'static Front,
            copier: Callback,
            deleter: Callback,
            keyval: &mut Keyval,
            extra_state: *mut c_void,
        ) -> Result {
            keyvals::create::<$object>(front, copier, deleter, keyval, extra_state)
        }
    )*};
}
creators!(comm_create_keyval: Comm, type_create_keyval: Datatype, win_create_keyval: Win);
