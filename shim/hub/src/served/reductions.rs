//! The program's own reduction functions.

use crate::own::pins;
use crate::prelude::*;
use crate::side::Loan;
use crate::trampoline::{Target, bind};

/// The backend gives a length of type `Theirs`, and the program's function takes one of `Ours`.
unsafe extern "C" fn reduce<Theirs: Number, Ours: Number>(
    input: *mut c_void,
    inout: *mut c_void,
    length: *const Theirs,
    datatype: *const c_void,
    function: unsafe extern "C" fn(*mut c_void, *mut c_void, *mut Ours, *mut usize),
) {
    let mut datatype = Loan::new(HandleKind::Datatype, backend().read_datatype(datatype));
    function(input, inout, &mut Ours::or_undefined((*length).wide()), &mut datatype.word);
}

fn trampoline(target: Target, function: Callback) -> Result<Callback> {
    if function.0 == 0 {
        Err(crate::errors::null_pointer("user_fn"))
    } else {
        bind(target, function.0)
    }
}

pub unsafe fn op_create(function: Callback, commutes: c_int, new: &mut Op) -> Result {
    BACKEND.op_create(trampoline(reduce::<c_int, c_int> as Target, function)?, commutes, new)
}

pub unsafe fn op_create_c(function: Callback, commutes: c_int, new: &mut Op) -> Result {
    if has(Function::OpCreateC) {
        BACKEND.op_create_c(trampoline(reduce::<Count, Count> as Target, function)?, commutes, new)
    } else {
        BACKEND.op_create(trampoline(reduce::<c_int, Count> as Target, function)?, commutes, new)
    }
}

pub fn op_free(op: &mut Op) -> Result {
    pins::release(op, |op| BACKEND.op_free(op))
}
