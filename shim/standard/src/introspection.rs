//! The functions of `anympi.h`, whose contracts stand there.

use anympi_hub::abi::{Datatype, Status};
use anympi_hub::dispatch::ALL;
use anympi_hub::front::{self, Service};
use std::ffi::{CStr, CString, c_char, c_int};
use std::os::unix::ffi::OsStrExt;
use std::sync::OnceLock;

include!(concat!(env!("OUT_DIR"), "/introspection.rs"));

/// A null pointer names nothing.
unsafe fn bytes<'a>(name: *const c_char) -> &'a [u8] {
    // SAFETY: the caller gives a C string.
    if name.is_null() { b"" } else { unsafe { CStr::from_ptr(name) }.to_bytes() }
}

#[unsafe(no_mangle)]
unsafe extern "C" fn anympi_constant(name: *const c_char, value: Option<&mut isize>) -> c_int {
    // SAFETY: as for `bytes`.
    let name = unsafe { bytes(name) };
    let Some(found) = CONSTANTS.iter().find(|one| one.0.as_bytes() == name) else { return -1 };
    value.into_iter().for_each(|value| *value = found.1 as isize);
    0
}

#[unsafe(no_mangle)]
unsafe extern "C" fn anympi_type_layout(
    name: *const c_char,
    size: Option<&mut usize>,
    alignment: Option<&mut usize>,
) -> c_int {
    // SAFETY: as for `bytes`.
    let name = unsafe { bytes(name) };
    let Some(found) = TYPES.iter().find(|one| one.0.as_bytes() == name) else { return -1 };
    size.into_iter().for_each(|size| *size = found.1);
    alignment.into_iter().for_each(|alignment| *alignment = found.2);
    0
}

#[unsafe(no_mangle)]
extern "C" fn anympi_empty_status(status: Option<&mut Status>) {
    status.into_iter().for_each(|status| *status = Status::EMPTY);
}

#[unsafe(no_mangle)]
unsafe extern "C" fn anympi_backend(key: *const c_char) -> *const c_char {
    static FACTS: OnceLock<[(&str, CString); 4]> = OnceLock::new();
    crate::ensure_loaded();
    let facts = FACTS.get_or_init(|| {
        let backend = anympi_hub::dispatch::library();
        let facts = [
            ("vendor", backend.vendor.title().as_bytes()),
            ("version", backend.release_text().as_bytes()),
            ("path", backend.path.as_os_str().as_bytes()),
            ("family", backend.family.name().as_bytes()),
        ];
        facts.map(|(key, value)| (key, CString::new(value).unwrap_or_default()))
    });
    // SAFETY: as for `bytes`.
    let key = unsafe { bytes(key) };
    facts
        .iter()
        .find(|fact| fact.0.as_bytes() == key)
        .map_or(std::ptr::null(), |fact| fact.1.as_ptr())
}

#[unsafe(no_mangle)]
unsafe extern "C" fn anympi_function(name: *const c_char) -> Service {
    crate::ensure_loaded();
    // SAFETY: as for `bytes`.
    let name = unsafe { bytes(name) };
    let name = name.strip_prefix(b"P").unwrap_or(name);
    let function = ALL.iter().find(|function| function.name().as_bytes() == name);
    function.map_or(Service::Absent, |&function| front::service(function))
}

#[unsafe(no_mangle)]
extern "C" fn anympi_datatype_supported(datatype: Datatype) -> c_int {
    front::is_supported(datatype).map_or(-1, c_int::from)
}
