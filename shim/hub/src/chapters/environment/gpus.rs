//! The vendors' queries for GPU support. Every front has them, and answers as the backend does.

use crate::errors::codes;
use crate::prelude::*;

/// Gives 0 where the backend cannot say.
pub fn query(name: &CStr) -> c_int {
    if has_quirk(Quirk::RefusesEarlyGpuQueries) && !has_started() {
        return 0;
    }
    // SAFETY: every vendor declares these as `int f(void)`.
    library().symbol(name).map_or(0, |query| unsafe {
        transmute::<*mut c_void, unsafe extern "C" fn() -> c_int>(query.as_ptr())()
    })
}

/// MPICH and Open MPI have different names for AMD's.
pub fn query_amd() -> c_int {
    query(c"MPIX_Query_hip_support") | query(c"MPIX_Query_rocm_support")
}

/// MPICH's `MPIX_GPU_query_support`.
pub unsafe fn query_by_kind(front: &Front, kind: c_int, is_supported: *mut c_int) -> c_int {
    *is_supported = match kind {
        0 => query(c"MPIX_Query_cuda_support"),
        1 => query(c"MPIX_Query_ze_support"),
        2 => query_amd(),
        _ => return codes::to_front(front.abi, MPI_ERR_ARG),
    };
    0
}
