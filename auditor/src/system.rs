//! The few system calls that the auditor makes.

use crate::arch::system_call;
use alloc::ffi::CString;
use alloc::vec::Vec;
use core::ffi::{CStr, c_char, c_int};
use core::fmt;

/// # Safety
/// As for that system call.
unsafe fn call(number: i64, given: &[usize]) -> Option<usize> {
    let arguments = core::array::from_fn(|index| given.get(index).copied().unwrap_or(0));
    // SAFETY: the caller's.
    usize::try_from(unsafe { system_call(number, arguments) }).ok()
}

pub struct Descriptor(usize);

impl Descriptor {
    /// Opening a pipe must not hang.
    pub fn open(path: &CStr, access: c_int) -> Option<Self> {
        let flags = (access | libc::O_CLOEXEC | libc::O_NONBLOCK) as usize;
        // SAFETY: the path is a C string.
        unsafe {
            call(
                libc::SYS_openat,
                &[libc::AT_FDCWD as usize, path.as_ptr().expose_provenance(), flags],
            )
        }
        .map(Self)
    }

    /// All of the file, until [`unmap`].
    pub fn map(&self) -> Option<*const [u8]> {
        let (access, flags) = (libc::PROT_READ as usize, libc::MAP_PRIVATE as usize);
        // SAFETY: neither touches memory that is in use.
        unsafe {
            let length = call(libc::SYS_lseek, &[self.0, 0, libc::SEEK_END as usize])?;
            let start = call(libc::SYS_mmap, &[0, length, access, flags, self.0])?;
            Some(core::ptr::slice_from_raw_parts(start as *const u8, length))
        }
    }

    pub fn read_to_end(&self) -> Option<Vec<u8>> {
        let (mut all, mut part) = (Vec::new(), [0u8; 4096]);
        loop {
            // SAFETY: the buffer has this length.
            match unsafe {
                call(libc::SYS_read, &[self.0, part.as_mut_ptr().expose_provenance(), part.len()])
            }? {
                0 => return Some(all),
                length => all.extend(&part[..length]),
            }
        }
    }
}

impl Drop for Descriptor {
    fn drop(&mut self) {
        // SAFETY: the descriptor is ours.
        unsafe { call(libc::SYS_close, &[self.0]) };
    }
}

pub fn allocate(bytes: usize) -> Option<*mut u8> {
    let access = (libc::PROT_READ | libc::PROT_WRITE) as usize;
    let flags = (libc::MAP_PRIVATE | libc::MAP_ANONYMOUS) as usize;
    // SAFETY: the memory is new.
    unsafe { call(libc::SYS_mmap, &[0, bytes, access, flags, usize::MAX]) }.map(|at| at as *mut u8)
}

/// # Safety
/// It must be a mapping of ours that is no longer used.
pub unsafe fn unmap(start: *const u8, bytes: usize) {
    // SAFETY: the caller's.
    unsafe { call(libc::SYS_munmap, &[start.expose_provenance(), bytes]) };
}

/// Writes as a debugger does, so that no page's protection changes under another thread. A kernel may
/// refuse that, and then the place stays as it is.
///
/// # Safety
/// The value must be a valid one for the place.
pub unsafe fn overwrite<T>(place: *const T, value: T) {
    if let Some(memory) = Descriptor::open(c"/proc/self/mem", libc::O_WRONLY) {
        let source = (&raw const value).expose_provenance();
        // SAFETY: the caller's.
        unsafe {
            call(libc::SYS_pwrite64, &[memory.0, source, size_of::<T>(), place.expose_provenance()])
        };
    }
}

pub fn program_file() -> Option<CString> {
    let mut path = alloc::vec![0; libc::PATH_MAX as usize];
    let (link, room) =
        (c"/proc/self/exe".as_ptr().expose_provenance(), path.as_mut_ptr().expose_provenance());
    // SAFETY: the buffer has this length.
    let length =
        unsafe { call(libc::SYS_readlinkat, &[libc::AT_FDCWD as usize, link, room, path.len()]) }?;
    CString::new(&path[..length]).ok()
}

pub fn process_id() -> usize {
    // SAFETY: it has no arguments.
    unsafe { call(libc::SYS_getpid, &[]) }.unwrap_or_default()
}

/// Returns only if it fails.
pub fn execute(file: &CStr, arguments: &[&CStr], variables: &[&CStr]) {
    let pointers = |texts: &[&CStr]| -> Vec<*const c_char> {
        texts.iter().map(|text| text.as_ptr()).chain([core::ptr::null()]).collect()
    };
    let lists = [pointers(arguments), pointers(variables)];
    let [arguments, variables] = lists.each_ref().map(|list| list.as_ptr().expose_provenance());
    // SAFETY: both lists end with a null pointer.
    unsafe { call(libc::SYS_execve, &[file.as_ptr().expose_provenance(), arguments, variables]) };
}

/// Prints a line on stderr in one write, so that the lines of several ranks do not mix.
pub fn say(message: fmt::Arguments) {
    let line = alloc::format!("anympi: {message}\n");
    // SAFETY: the line has this length.
    unsafe { call(libc::SYS_write, &[2, line.as_ptr().expose_provenance(), line.len()]) };
}

pub fn stop(reason: fmt::Arguments) -> ! {
    say(reason);
    exit()
}

pub fn exit() -> ! {
    loop {
        // SAFETY: it does not return.
        unsafe { call(libc::SYS_exit_group, &[1]) };
    }
}

/// Shows a name or path.
pub struct Text<'a>(pub &'a [u8]);

impl fmt::Display for Text<'_> {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str(&alloc::string::String::from_utf8_lossy(self.0))
    }
}

pub fn joined(parts: &[&[u8]]) -> CString {
    CString::new(parts.concat()).unwrap_or_default()
}
