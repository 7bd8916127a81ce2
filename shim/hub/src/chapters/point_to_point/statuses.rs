//! A status. Its public fields are in the front's own layout and values.

use crate::objects::datatypes::size_of_type;
use crate::prelude::*;

macro_rules! accessors {
    ($($field:ident: $get:ident $set:ident),*) => {$(
        pub unsafe fn $get(front: &Front, status: *const c_void, value: &mut c_int) -> Result {
            *value = *given_status(status)?.byte_add(front.abi.status.$field).cast();
            Ok(())
        }

        pub unsafe fn $set(front: &Front, status: *mut c_void, value: c_int) -> Result {
            *given_status(status)?.byte_add(front.abi.status.$field).cast() = value;
            Ok(())
        }
    )*};
}
accessors!(source: status_get_source status_set_source, tag: status_get_tag status_set_tag);
accessors!(error: status_get_error status_set_error);

/// No ABI's `MPI_STATUS_IGNORE` is an address beyond the first page.
pub fn given_status<T>(status: *const T) -> Result<*mut u8> {
    if status.addr() < PREDEFINED_LIMIT {
        return Err(Error::new(MPI_ERR_ARG, "the status is null or MPI_STATUS_IGNORE"));
    }
    Ok(status.cast_mut().cast())
}

pub unsafe fn get_count_c(status: &Status, datatype: Datatype, count: &mut Count) -> Result {
    let (bytes, size) = (status.payload.bytes(), size_of_type(datatype)?);
    *count = match bytes.checked_rem(size) {
        _ if bytes == 0 => 0,
        Some(0) => bytes / size,
        _ => MPI_UNDEFINED.into(),
    };
    Ok(())
}
