//! Questions to the dynamic loader about a library that it has loaded.

use std::ffi::{CStr, OsStr, c_char, c_int, c_uint, c_void};
use std::os::unix::ffi::OsStrExt;
use std::path::PathBuf;
use std::ptr::{NonNull, null_mut};

/// What `dlopen` returns.
#[derive(Clone, Copy)]
pub struct Handle(usize);

/// The public start of glibc's `struct link_map`.
#[repr(C)]
struct LinkMap {
    base: usize,
    name: *const c_char,
    dynamic: usize,
}

/// `Dl_serinfo`, which its entries follow.
#[repr(C)]
#[derive(Clone, Copy)]
struct SearchInfo {
    size: usize,
    count: c_uint,
}

/// `Dl_serpath`.
#[repr(C)]
struct SearchEntry {
    folder: *const c_char,
    flags: c_uint,
}

impl Handle {
    /// Stands for the global scope.
    pub(super) const GLOBAL: Self = Self(0);

    pub(crate) fn new(raw: *mut c_void) -> Self {
        Self(raw as usize)
    }

    pub(crate) fn raw(self) -> *mut c_void {
        self.0 as *mut c_void
    }

    /// This runs the library's constructors if they are still to come, as when one of another library
    /// makes the first MPI call. So it is not for every library of the program.
    fn of_loaded(name: &CStr, flags: c_int) -> Option<Self> {
        // SAFETY: the program has loaded this library already.
        let raw =
            unsafe { libc::dlopen(name.as_ptr(), libc::RTLD_LAZY | libc::RTLD_NOLOAD | flags) };
        (!raw.is_null()).then(|| Self::new(raw))
    }

    /// Asks about a loaded library without keeping it loaded.
    pub(crate) fn ask<T>(name: &CStr, question: impl FnOnce(Self) -> T) -> Option<T> {
        let handle = Self::of_loaded(name, 0)?;
        let answer = question(handle);
        // SAFETY: this gives back the reference that was just taken.
        unsafe { libc::dlclose(handle.raw()) };
        Some(answer)
    }

    pub(super) fn make_global(name: &CStr) {
        Self::of_loaded(name, libc::RTLD_GLOBAL);
    }

    /// Looks in the library and in its dependencies.
    pub fn symbol(self, name: &CStr) -> Option<NonNull<c_void>> {
        // SAFETY: the handle is open, and `name` is a C string.
        let address = NonNull::new(unsafe { libc::dlsym(self.raw(), name.as_ptr()) });
        if address.is_none() {
            // SAFETY: this only clears an error that the program might take for its own.
            unsafe { libc::dlerror() };
        }
        address
    }

    /// The address of the dynamic section, which tells one loaded library from another.
    pub(crate) fn dynamic(self) -> usize {
        let mut map: *mut LinkMap = null_mut();
        // SAFETY: the handle is open, and this request stores a pointer to its link map.
        unsafe {
            libc::dlinfo(self.raw(), libc::RTLD_DI_LINKMAP, (&raw mut map).cast());
            map.as_ref().map_or(0, |map| map.dynamic)
        }
    }

    /// The folders in which `dlopen` looks when this library calls it, `$ORIGIN` expanded.
    fn search_path(self) -> Vec<PathBuf> {
        let mut head = SearchInfo { size: 0, count: 0 };
        // SAFETY: the first request sizes the buffer that the second fills, as dlinfo(3) says.
        unsafe {
            if libc::dlinfo(self.raw(), libc::RTLD_DI_SERINFOSIZE, (&raw mut head).cast()) != 0 {
                return Vec::new();
            }
            let mut buffer = vec![head; head.size.div_ceil(size_of::<SearchInfo>())];
            libc::dlinfo(self.raw(), libc::RTLD_DI_SERINFO, buffer.as_mut_ptr().cast());
            let entries = buffer.as_ptr().add(1).cast::<SearchEntry>();
            let folder = |index| CStr::from_ptr((*entries.add(index)).folder).to_bytes();
            (0..head.count as usize).map(|index| OsStr::from_bytes(folder(index)).into()).collect()
        }
    }
}

pub fn symbol_at(address: usize) -> Option<String> {
    // SAFETY: `dladdr` only compares the address, and fills `info` with the loader's own strings.
    unsafe {
        let mut info: libc::Dl_info = std::mem::zeroed();
        libc::dladdr(address as *const c_void, &mut info);
        (!info.dli_sname.is_null()).then(|| CStr::from_ptr(info.dli_sname).to_string_lossy().into())
    }
}

pub(super) fn search_path_of(file: &CStr) -> Vec<PathBuf> {
    Handle::ask(file, Handle::search_path).unwrap_or_default()
}

pub fn program_search_path() -> Vec<PathBuf> {
    search_path_of(c"")
}
