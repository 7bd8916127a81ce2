//! The environment with which the process was started.

use crate::system::{self, Text, joined};
use alloc::ffi::CString;
use alloc::vec::Vec;
use anympi_linkage::protocol::{ABI_VARIABLE, AUDITOR, BACKEND_VARIABLE, DIRECT_VARIABLE};
use anympi_linkage::{Family, names};
use core::ffi::{CStr, c_char, c_int};
use core::sync::atomic::{AtomicPtr, Ordering::Relaxed};

/// Copies, since a program may write its title over the environment.
pub struct Settings {
    /// `lib/anympi/`.
    folder: Vec<u8>,
    abi: Vec<u8>,
    pub backend: Vec<u8>,
    pub direct: Vec<u8>,
    pub is_logging: bool,
    /// The loader only lists the program's libraries, as for `ldd`.
    pub is_listing: bool,
}

static ENVIRONMENT: AtomicPtr<*const c_char> = AtomicPtr::new(core::ptr::null_mut());
static mut SETTINGS: Option<Settings> = None;

#[used]
#[unsafe(link_section = ".init_array")]
static CONSTRUCTOR: extern "C" fn(c_int, usize, *mut *const c_char) = read;

extern "C" fn read(_count: c_int, _arguments: usize, environment: *mut *const c_char) {
    ENVIRONMENT.store(environment, Relaxed);
    let mut auditors = variable("LD_AUDIT").split(|&byte| byte == b':');
    let is_ours = |path: &&[u8]| names::file_name(path) == names::file_name(AUDITOR.as_bytes());
    let depth = AUDITOR.split('/').count();
    let folder =
        auditors.find(is_ours).and_then(|it| it.rsplitn(depth + 1, |&b| b == b'/').nth(depth));
    let settings = Settings {
        folder: folder.unwrap_or_default().into(),
        abi: variable(ABI_VARIABLE).into(),
        backend: variable(BACKEND_VARIABLE).into(),
        direct: variable(DIRECT_VARIABLE).into(),
        is_logging: variable("ANYMPI_LOG").windows(4).any(|it| it.eq_ignore_ascii_case(b"load")),
        is_listing: !variable("LD_TRACE_LOADED_OBJECTS").is_empty(),
    };
    // SAFETY: the loader runs this before anything else of ours.
    unsafe { SETTINGS = Some(settings) };
}

pub fn get() -> &'static Settings {
    // SAFETY: only the constructor writes it.
    unsafe { (&raw const SETTINGS).as_ref() }
        .and_then(Option::as_ref)
        .unwrap_or_else(|| system::exit())
}

/// Only while the process starts.
pub fn environment() -> impl Iterator<Item = &'static CStr> {
    let list = ENVIRONMENT.load(Relaxed);
    // SAFETY: the list ends with a null pointer, and the program has not run yet.
    (0..)
        .map_while(move |index| unsafe { (*list.add(index)).as_ref().map(|it| CStr::from_ptr(it)) })
}

pub fn value_in<'a>(assignment: &'a CStr, name: &str) -> Option<&'a [u8]> {
    assignment.to_bytes().strip_prefix(name.as_bytes())?.strip_prefix(b"=")
}

/// Only while the process starts. It is empty if the variable is not set.
pub fn variable(name: &str) -> &'static [u8] {
    environment().find_map(|it| value_in(it, name)).unwrap_or_default().trim_ascii()
}

impl Settings {
    /// The path of one of our files, below `lib/anympi`.
    pub fn file(&self, below: &[&str]) -> CString {
        if self.folder.is_empty() {
            system::stop(format_args!("LD_AUDIT must name the auditor as `anympi env` does"));
        }
        joined(&[&self.folder, b"/", below.join("/").as_bytes()])
    }

    /// What plain `libmpi.so` means.
    pub fn abi(&self) -> Option<Family> {
        let refuse = || {
            let value = Text(&self.abi);
            system::stop(format_args!(
                "{ABI_VARIABLE} is \"{value}\", but must be standard, mpich or openmpi"
            ))
        };
        (!self.abi.is_empty()).then(|| Family::by_name(&self.abi).unwrap_or_else(refuse))
    }
}
