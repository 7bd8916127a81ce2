//! The program's reduction functions.

use crate::dispatch::CallbackHandle;
use crate::dispatch::trampolines::{Context, Target, bind};
use crate::objects::references;
use crate::prelude::*;

/// The backend gives a length of type `Theirs`, and the program's function takes one of `Ours`.
unsafe extern "C" fn reduce<Theirs: Number, Ours: Number>(
    input: *mut c_void,
    inout: *mut c_void,
    length: *const Theirs,
    datatype: *const c_void,
    &Context { function, front }: &Context,
) {
    let function: unsafe extern "C" fn(*mut c_void, *mut c_void, *mut Ours, *mut usize) =
        transmute(function);
    let mut datatype =
        CallbackHandle::new(front, HandleKind::Datatype, backend().read_datatype(datatype));
    function(input, inout, &mut Ours::or_undefined((*length).wide()), &mut datatype.word);
}

fn trampoline(front: &'static Front, target: Target, function: Callback) -> Result<Callback> {
    if function.0 == 0 { Err(null_pointer("user_fn")) } else { bind(target, front, function) }
}

pub unsafe fn op_create(
    front: &'static Front,
    function: Callback,
    commutes: c_int,
    new: &mut Op,
) -> Result {
    MPI.op_create(trampoline(front, reduce::<c_int, c_int> as Target, function)?, commutes, new)
}

pub unsafe fn op_create_c(
    front: &'static Front,
    function: Callback,
    commutes: c_int,
    new: &mut Op,
) -> Result {
    if has(Function::OpCreateC) {
        MPI.op_create_c(
            trampoline(front, reduce::<Count, Count> as Target, function)?,
            commutes,
            new,
        )
    } else {
        MPI.op_create(trampoline(front, reduce::<c_int, Count> as Target, function)?, commutes, new)
    }
}

pub fn op_free(op: &mut Op) -> Result {
    references::release(op, |op| MPI.op_free(op))
}
