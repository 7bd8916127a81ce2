//! The vendors' queries for GPU support. Every front has them, and answers as the backend does.

use crate::prelude::*;

/// Gives 0 where the backend cannot say.
pub fn query(name: &CStr) -> c_int {
    // MPICH ends a process that asks too early.
    if library().vendor != anympi_backends::Vendor::OpenMpi && !super::lifecycle::has_started() {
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
pub unsafe fn query_by_kind(kind: c_int, is_supported: *mut c_int) -> c_int {
    *is_supported = match kind {
        0 => query(c"MPIX_Query_cuda_support"),
        1 => query(c"MPIX_Query_ze_support"),
        2 => query_amd(),
        _ => return front().code_out(MPI_ERR_ARG),
    };
    0
}

#[macro_export]
macro_rules! gpu_queries {
    ($load:ident) => {
        $crate::gpu_queries! { $load;
            MPIX_Query_cuda_support PMPIX_Query_cuda_support () => query(c"MPIX_Query_cuda_support")
            MPIX_Query_ze_support PMPIX_Query_ze_support () => query(c"MPIX_Query_ze_support")
            MPIX_Query_hip_support PMPIX_Query_hip_support () => query_amd()
            MPIX_Query_rocm_support PMPIX_Query_rocm_support () => query_amd()
            MPIX_GPU_query_support PMPIX_GPU_query_support (kind: i32, answer: *mut i32)
                => query_by_kind(kind, answer)
        }
    };
    ($load:ident; $($name:ident $twin:ident $params:tt => $query:ident $arguments:tt)*) => {$(
        $crate::gpu_queries!(@one $load $name $params $query $arguments);
        $crate::gpu_queries!(@one $load $twin $params $query $arguments);
    )*};
    (@one $load:ident $name:ident $params:tt $query:ident $arguments:tt) => {
        #[unsafe(no_mangle)]
        #[allow(unused_unsafe)]
        unsafe extern "C" fn $name $params -> i32 {
            $load();
            // SAFETY: the arguments are those of the vendor's function of this name.
            unsafe { $crate::front::gpu::$query $arguments }
        }
    };
}
