//! The public fields of a status, in the front's own layout and values.

use crate::prelude::*;

macro_rules! accessors {
    ($($field:ident: $get:ident $set:ident),*) => {$(
        pub unsafe fn $get(status: *const c_void, value: &mut c_int) -> Result {
            *value = *given(status)?.byte_add(front().description().status.$field).cast();
            Ok(())
        }

        pub unsafe fn $set(status: *mut c_void, value: c_int) -> Result {
            *given(status)?.byte_add(front().description().status.$field).cast() = value;
            Ok(())
        }
    )*};
}
accessors!(source: status_get_source status_set_source, tag: status_get_tag status_set_tag);
accessors!(error: status_get_error status_set_error);

/// No ABI's `MPI_STATUS_IGNORE` is an address beyond the first page.
fn given<T>(status: *const T) -> Result<*mut u8> {
    if status.addr() < PREDEFINED_LIMIT {
        return Err(Error::new(MPI_ERR_ARG, "the status is null or MPI_STATUS_IGNORE"));
    }
    Ok(status.cast_mut().cast())
}

/// In every ABI a status has the same bytes in C and in both of Fortran's forms.
pub unsafe fn copy_status<From, To>(from: *const From, to: *mut To) -> Result {
    given(to)?.copy_from(given(from)?, front().description().status.size);
    Ok(())
}
