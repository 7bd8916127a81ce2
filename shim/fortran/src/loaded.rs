//! The binaries of this process.

use anympi_linkage::Image;
use std::ffi::{CStr, c_int, c_void};

/// What `pick` takes from each, given its tables and its file. It must not call the loader.
pub fn select<T>(mut pick: impl FnMut(&Image, &CStr) -> Option<T>) -> Vec<T> {
    unsafe extern "C" fn visit(
        info: *mut libc::dl_phdr_info,
        _: usize,
        look: *mut c_void,
    ) -> c_int {
        let (info, look) = (&*info, &mut *look.cast::<&mut dyn FnMut(&Image, &CStr)>());
        let segments = std::slice::from_raw_parts(info.dlpi_phdr, info.dlpi_phnum.into());
        if let Some(dynamic) = segments.iter().find(|it| it.p_type == libc::PT_DYNAMIC) {
            let image = Image::loaded(
                info.dlpi_addr as usize,
                info.dlpi_addr.wrapping_add(dynamic.p_vaddr) as _,
            );
            look(&image, CStr::from_ptr(info.dlpi_name));
        }
        0
    }
    let mut picked = Vec::new();
    let mut look: &mut dyn FnMut(&Image, &CStr) =
        &mut |image, file| picked.extend(pick(image, file));
    // SAFETY: `visit` expects this closure.
    unsafe { libc::dl_iterate_phdr(Some(visit), (&raw mut look).cast()) };
    picked
}
