//! A front's exports, and the first call, which loads the backend.

use super::choice::for_export;
use super::loading::{self, Exported};
use crate::dispatch::{ALL, COUNT, Entry, Exporting, FrontCodec, publish_exports, stop};
use anympi_backends::neighbours;
use std::sync::atomic::AtomicPtr;

/// Such as `anympi 0.2.0`.
pub const TITLE: &str = concat!("anympi ", env!("CARGO_PKG_VERSION"));

/// The attribute callback that copies a value. It has the same arguments in every ABI.
pub unsafe extern "C" fn duplicate_attribute(
    _object: usize,
    _keyval: i32,
    _extra_state: usize,
    value: usize,
    copy: *mut usize,
    flag: *mut i32,
) -> i32 {
    (*copy, *flag) = (value, 1);
    0
}

/// Exports `$function` under each of the names.
#[macro_export]
macro_rules! aliases {
    ($function:path: $($name:ident)*) => {$(
        #[unsafe(naked)]
        #[unsafe(no_mangle)]
        unsafe extern "C" fn $name() {
            $crate::backends::jump_to!($function)
        }
    )*};
}

/// The table that a front's exports jump through.
pub type Exports = [AtomicPtr<()>; COUNT];

/// Loads the backend unless another thread has, and gives the function for the call in hand.
pub fn first_call<F: Exported + Exporting>(slot: usize) -> Entry {
    if let Some(backends) = loading::load::<F>(ALL[slot]) {
        return backends;
    }
    neighbours::refuse_other_abis(F::FRONT.family).unwrap_or_else(|error| stop(error));
    neighbours::watch(super::services::before_opening);
    publish_exports(F::EXPORTS, || ALL.map(for_export::<F>).into())[slot]
}

/// A front's constructor.
pub extern "C" fn arrive<F: FrontCodec>() {
    let checked = neighbours::refuse_running_abis(F::FRONT.family);
    checked.and_then(|()| neighbours::refuse_unbound_fortran()).unwrap_or_else(|error| stop(error));
}

/// Defines the exports of the crate's `ThisFront`. The generator writes the list.
#[macro_export]
macro_rules! exports {
    ($($slot:literal $acquires:literal $first_call:ident [$($name:ident)*])*) => {
        static EXPORTS: $crate::front::Exports =
            [$(std::sync::atomic::AtomicPtr::new(first_calls::$first_call as *mut ())),*];

        impl $crate::dispatch::Exporting for ThisFront {
            const EXPORTS: &'static [std::sync::atomic::AtomicPtr<()>] = &EXPORTS;
        }

        $($(
            #[unsafe(naked)]
            #[unsafe(no_mangle)]
            unsafe extern "C" fn $name() {
                $crate::backends::jump_through!(EXPORTS, $slot, $acquires)
            }
        )*)*

        mod first_calls {
            extern "C" fn resolve(slot: usize) -> $crate::dispatch::Entry {
                $crate::front::first_call::<super::ThisFront>(slot)
            }

            #[unsafe(naked)]
            unsafe extern "C" fn resolve_and_jump() {
                $crate::backends::resolve_and_jump!(resolve)
            }

            $(
                #[unsafe(naked)]
                pub unsafe extern "C" fn $first_call() {
                    $crate::backends::jump_with_slot!(resolve_and_jump, $slot)
                }
            )*
        }

        #[used]
        #[unsafe(link_section = ".init_array")]
        static CONSTRUCTOR: extern "C" fn() = $crate::front::arrive::<ThisFront>;

        #[used]
        #[unsafe(link_section = ".fini_array")]
        static DESTRUCTOR: extern "C" fn() = $crate::front::finalize_at_exit;

        fn ensure_loaded() {
            static ONCE: std::sync::Once = std::sync::Once::new();
            ONCE.call_once(|| drop($crate::front::first_call::<ThisFront>(0)));
        }

        $crate::gpu_queries! {
            MPIX_Query_cuda_support PMPIX_Query_cuda_support () => by_name(c"MPIX_Query_cuda_support")
            MPIX_Query_ze_support PMPIX_Query_ze_support () => by_name(c"MPIX_Query_ze_support")
            MPIX_Query_hip_support PMPIX_Query_hip_support () => by_name(c"MPIX_Query_hip_support")
            MPIX_Query_rocm_support PMPIX_Query_rocm_support () => by_name(c"MPIX_Query_rocm_support")
            MPIX_GPU_query_support PMPIX_GPU_query_support (kind: i32, answer: *mut i32)
                => by_number(<ThisFront as $crate::dispatch::FrontCodec>::FRONT, kind, answer)
        }
        $crate::status_pointers!(
            MPI_F_STATUS_IGNORE MPI_F_STATUSES_IGNORE MPI_F08_STATUS_IGNORE MPI_F08_STATUSES_IGNORE
        );
    };
}

/// The pointers by which C knows Fortran's sentinels. A Fortran library sets them.
#[macro_export]
macro_rules! status_pointers {
    ($($name:ident)*) => {$(
        #[unsafe(no_mangle)]
        static mut $name: usize = 0;
    )*};
}

#[macro_export]
macro_rules! gpu_queries {
    ($($name:ident $twin:ident $params:tt => $query:ident $arguments:tt)*) => {$(
        #[unsafe(no_mangle)]
        #[allow(unused_unsafe)]
        unsafe extern "C" fn $name $params -> i32 {
            ensure_loaded();
            // SAFETY: the arguments are those of the vendor's function of this name.
            unsafe { $crate::front::gpus::$query $arguments }
        }
        $crate::aliases!($name: $twin);
    )*};
}
