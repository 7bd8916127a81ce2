//! Attributes. The predefined ones point to constants, which must be the front's.

use crate::prelude::*;
use crate::shared::lasting;

/// Points `value` to another `int`.
unsafe fn replace(value: &mut *mut c_void, convert: impl FnOnce(c_int) -> c_int) {
    let converted = convert(*value.cast::<c_int>());
    *value = std::ptr::from_ref(lasting(converted as usize)).cast_mut().cast();
}

fn crossed<C: Constant>(word: c_int) -> c_int {
    front().constant_out(backend().constant_in::<C>(word))
}

pub unsafe fn comm_get_attr(
    comm: Comm,
    keyval: Keyval,
    value: &mut *mut c_void,
    flag: &mut c_int,
) -> Result {
    BACKEND.comm_get_attr(comm, keyval, value, flag)?;
    match keyval {
        _ if *flag == 0 => {}
        MPI_IO | MPI_HOST => replace(value, crossed::<Rank>),
        MPI_LASTUSEDCODE => *value = super::errors::last_used_code().cast(),
        _ => {}
    }
    Ok(())
}

pub unsafe fn set_attr<H: Handle>(object: H, keyval: Keyval, value: *mut c_void) -> Result {
    crate::fortran::attributes::retain(value.addr());
    let set = match H::KIND {
        HandleKind::Comm => BACKEND.comm_set_attr(Comm(object.bits()), keyval, value),
        HandleKind::Win => BACKEND.win_set_attr(Win(object.bits()), keyval, value),
        _ => BACKEND.type_set_attr(Datatype(object.bits()), keyval, value),
    };
    set.inspect_err(|_| crate::fortran::attributes::release(value.addr()))?;
    if object.bits() == MPI_COMM_SELF.0 {
        super::lifecycle::note_attribute_of_self(keyval);
    }
    Ok(())
}

pub unsafe fn win_get_attr(
    window: Win,
    keyval: Keyval,
    value: &mut *mut c_void,
    flag: &mut c_int,
) -> Result {
    BACKEND.win_get_attr(window, keyval, value, flag)?;
    match keyval {
        _ if *flag == 0 => {}
        MPI_WIN_CREATE_FLAVOR => replace(value, crossed::<WindowFlavor>),
        MPI_WIN_MODEL => replace(value, crossed::<WindowModel>),
        _ => {}
    }
    Ok(())
}
