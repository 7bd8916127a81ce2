//! A library as it lies in memory, and the rewriting of its relocations.

use libc::{Elf64_Phdr, Elf64_Sym};
use object::elf;
use std::ffi::{CStr, CString, c_char, c_int, c_void};
use std::ops::Range;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Mutex, PoisonError};

/// Its methods read the library's memory, so the caller must keep that library open.
pub(super) struct Image {
    base: usize,
    /// The address of the dynamic section.
    pub dynamic: usize,
    segments: *const [Elf64_Phdr],
}

#[repr(C)]
struct DynamicEntry {
    tag: u64,
    value: usize,
}

#[repr(C)]
struct Relocation {
    offset: usize,
    kind: u32,
    symbol: u32,
    addend: isize,
}

impl Image {
    pub fn loaded() -> Vec<Self> {
        unsafe extern "C" fn add(
            info: *mut libc::dl_phdr_info,
            _: usize,
            list: *mut c_void,
        ) -> c_int {
            // SAFETY: the loader describes one library, and `list` is the vector below.
            unsafe {
                let segments =
                    std::slice::from_raw_parts((*info).dlpi_phdr, (*info).dlpi_phnum.into());
                (*list.cast::<Vec<Image>>())
                    .extend(Image::new((*info).dlpi_addr as usize, segments));
            }
            0
        }
        let mut images: Vec<Self> = Vec::new();
        // SAFETY: `add` expects this vector.
        unsafe { libc::dl_iterate_phdr(Some(add), (&raw mut images).cast()) };
        images
    }

    fn new(base: usize, segments: &[Elf64_Phdr]) -> Option<Self> {
        let dynamic = segments.iter().find(|segment| segment.p_type == libc::PT_DYNAMIC)?;
        Some(Self { base, dynamic: base + dynamic.p_vaddr as usize, segments })
    }

    /// The pages that the loader made read-only after relocating them. glibc rounds both ends down.
    fn protected(&self) -> Range<usize> {
        // SAFETY: the program headers are part of the loaded library.
        let segments = unsafe { &*self.segments };
        let page_of = |offset: u64| (self.base + offset as usize) / page_size() * page_size();
        let relro = segments.iter().find(|segment| segment.p_type == libc::PT_GNU_RELRO);
        relro.map_or(0..0, |it| page_of(it.p_vaddr)..page_of(it.p_vaddr + it.p_memsz))
    }

    fn values(&self, tag: u32) -> impl Iterator<Item = usize> {
        let entries = self.dynamic as *const DynamicEntry;
        // SAFETY: the dynamic section ends with a DT_NULL entry.
        let entries = (0..).map(move |index| unsafe { &*entries.add(index) });
        let entries = entries.take_while(|entry| entry.tag != u64::from(elf::DT_NULL));
        entries.filter(move |entry| entry.tag == u64::from(tag)).map(|entry| entry.value)
    }

    fn address<T>(&self, tag: u32) -> Option<*const T> {
        // The loader has added the base already, unless the section is read-only.
        let value = self.values(tag).next()?;
        Some(if value < self.base { self.base + value } else { value } as *const T)
    }

    pub fn needed(&self) -> impl Iterator<Item = &CStr> {
        let strings = self.address::<c_char>(elf::DT_STRTAB);
        // SAFETY: a DT_NEEDED entry is an offset into the string table.
        let name = move |offset| Some(unsafe { CStr::from_ptr(strings?.add(offset)) });
        self.values(elf::DT_NEEDED).filter_map(name)
    }

    fn relocations(&self, table: u32, size: u32) -> &[Relocation] {
        let (Some(start), Some(bytes)) = (self.address(table), self.values(size).next()) else {
            return &[];
        };
        // SAFETY: the loader has worked through this same table.
        unsafe { std::slice::from_raw_parts(start, bytes / size_of::<Relocation>()) }
    }

    /// Binds each symbol for which `target` gives an address to that address, in relocations of `kinds`.
    pub fn rewrite(
        &self,
        kinds: &[u32],
        mut target: impl FnMut(&CStr) -> Option<usize>,
    ) -> std::io::Result<()> {
        let symbols = self.address::<Elf64_Sym>(elf::DT_SYMTAB);
        let Some((symbols, strings)) = symbols.zip(self.address::<c_char>(elf::DT_STRTAB)) else {
            return Ok(());
        };
        let data = self.relocations(elf::DT_RELA, elf::DT_RELASZ);
        let calls = self.relocations(elf::DT_JMPREL, elf::DT_PLTRELSZ);
        let mut changes = Vec::new();
        for relocation in data.iter().chain(calls) {
            if !kinds.contains(&relocation.kind) {
                continue;
            }
            // SAFETY: a relocation of these kinds names a symbol of this library's table.
            let name = unsafe {
                let symbol = &*symbols.add(relocation.symbol as usize);
                CStr::from_ptr(strings.add(symbol.st_name as usize))
            };
            let value = target(name).map(|address| address.wrapping_add_signed(relocation.addend));
            changes.extend(value.map(|value| (self.base + relocation.offset, value)));
        }
        self.store(&changes)
    }

    fn store(&self, changes: &[(usize, usize)]) -> std::io::Result<()> {
        static PROTECTION: Mutex<()> = Mutex::new(());
        let _only_writer = PROTECTION.lock().unwrap_or_else(PoisonError::into_inner);
        let protected = self.protected();
        let unprotects = changes.iter().any(|(slot, _)| protected.contains(slot));
        if unprotects {
            self.protect(libc::PROT_READ | libc::PROT_WRITE)?;
        }
        for &(slot, value) in changes {
            // SAFETY: the slot is writable now. Other threads may be calling through it.
            unsafe { AtomicUsize::from_ptr(slot as *mut usize) }.store(value, Ordering::Release);
        }
        if unprotects { self.protect(libc::PROT_READ) } else { Ok(()) }
    }

    fn protect(&self, access: c_int) -> std::io::Result<()> {
        let pages = self.protected();
        // SAFETY: these pages hold data, and stay readable.
        match unsafe { libc::mprotect(pages.start as *mut c_void, pages.len(), access) } {
            0 => Ok(()),
            _ => Err(std::io::Error::last_os_error()),
        }
    }
}

/// The paths of the shared libraries in this process.
pub fn loaded_files() -> Vec<CString> {
    unsafe extern "C" fn add(info: *mut libc::dl_phdr_info, _: usize, list: *mut c_void) -> c_int {
        // SAFETY: the loader describes one library, and `list` is the vector below.
        unsafe { (*list.cast::<Vec<CString>>()).push(CStr::from_ptr((*info).dlpi_name).into()) };
        0
    }
    let mut files: Vec<CString> = Vec::new();
    // SAFETY: `add` expects this vector.
    unsafe { libc::dl_iterate_phdr(Some(add), (&raw mut files).cast()) };
    files.retain(|file| !file.is_empty());
    files
}

pub fn page_size() -> usize {
    // SAFETY: `sysconf` has no preconditions.
    unsafe { libc::sysconf(libc::_SC_PAGESIZE) as usize }
}
