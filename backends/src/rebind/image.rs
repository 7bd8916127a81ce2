//! A library as it lies in memory, and the rewriting of its relocations.

use libc::{Elf64_Phdr, Elf64_Sym};
use object::elf;
use std::ffi::{CStr, CString, OsStr, c_char, c_int, c_void};
use std::ops::Range;
use std::os::unix::ffi::OsStrExt;
use std::path::Path;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Mutex, PoisonError};

/// Its methods read the library's memory, so they are for [`Image::select`]'s function, or for a
/// library that is kept open.
#[derive(Clone, Copy)]
pub(crate) struct Image {
    base: usize,
    /// The address of the dynamic section.
    pub dynamic: usize,
    file: *const c_char,
    segments: *const [Elf64_Phdr],
}

/// A place in which a library keeps the address of a symbol.
pub(crate) struct Reference {
    pub name: CString,
    slot: usize,
    addend: isize,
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
    /// What `pick` takes from each loaded library. None is unloaded meanwhile, since the loader holds
    /// a lock, and so `pick` must not call the loader.
    pub fn select<T>(mut pick: impl FnMut(Self) -> Option<T>) -> Vec<T> {
        type Visitor<'a> = &'a mut dyn FnMut(Image);
        unsafe extern "C" fn visit(
            info: *mut libc::dl_phdr_info,
            _: usize,
            visitor: *mut c_void,
        ) -> c_int {
            // SAFETY: the loader describes one library, and `visitor` is the one below.
            unsafe { Image::new(&*info).map(&mut *visitor.cast::<Visitor>()) };
            0
        }
        let mut picked = Vec::new();
        let mut visitor: Visitor = &mut |image| picked.extend(pick(image));
        // SAFETY: `visit` expects this visitor.
        unsafe { libc::dl_iterate_phdr(Some(visit), (&raw mut visitor).cast()) };
        picked
    }

    /// `dladdr` would also search all of the library's symbols.
    pub fn containing(address: usize) -> Option<Self> {
        let holds =
            |image: &Self| image.spans(libc::PT_LOAD).any(|segment| segment.contains(&address));
        Self::select(|image| Some(image).filter(holds)).pop()
    }

    /// The front, or the program that this code is part of.
    pub fn own() -> Self {
        Self::containing(Self::own as *const () as usize).expect("running code is loaded")
    }

    unsafe fn new(info: &libc::dl_phdr_info) -> Option<Self> {
        let segments = std::ptr::slice_from_raw_parts(info.dlpi_phdr, info.dlpi_phnum.into());
        let image =
            Self { base: info.dlpi_addr as usize, dynamic: 0, file: info.dlpi_name, segments };
        Some(Self { dynamic: image.spans(libc::PT_DYNAMIC).next()?.start, ..image })
    }

    /// The program's own is empty, and `dlopen` takes that for the program.
    pub fn file(&self) -> &CStr {
        // SAFETY: the loader keeps the name as long as the library.
        unsafe { CStr::from_ptr(self.file) }
    }

    pub fn path(&self) -> &Path {
        Path::new(OsStr::from_bytes(self.file().to_bytes()))
    }

    fn spans(&self, kind: u32) -> impl Iterator<Item = Range<usize>> {
        // SAFETY: the program headers are part of the loaded library.
        let segments = unsafe { &*self.segments }.iter().filter(move |it| it.p_type == kind);
        let address = |offset: u64| self.base + offset as usize;
        segments.map(move |it| address(it.p_vaddr)..address(it.p_vaddr + it.p_memsz))
    }

    /// The pages that the loader made read-only after relocating them. glibc rounds both ends down.
    fn protected(&self) -> Range<usize> {
        let page_of = |address: usize| address / page_size() * page_size();
        self.spans(libc::PT_GNU_RELRO).next().map_or(0..0, |it| page_of(it.start)..page_of(it.end))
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

    fn table<T>(&self, start: u32, size: u32) -> &[T] {
        let (Some(start), Some(bytes)) = (self.address(start), self.values(size).next()) else {
            return &[];
        };
        // SAFETY: the loader has worked through this same table.
        unsafe { std::slice::from_raw_parts(start, bytes / size_of::<T>()) }
    }

    /// The names of all that it exports, imports and needs, each with a zero after it.
    pub fn strings(&self) -> &[u8] {
        self.table(elf::DT_STRTAB, elf::DT_STRSZ)
    }

    pub fn needed(&self) -> impl Iterator<Item = &Path> {
        let name = |offset| CStr::from_bytes_until_nul(self.strings().get(offset..)?).ok();
        let names = self.values(elf::DT_NEEDED).filter_map(name);
        names.map(|name| Path::new(OsStr::from_bytes(name.to_bytes())))
    }

    /// Its relocations of `kinds` whose names are `wanted`. That is shown only where a name starts,
    /// since most are not worth measuring.
    pub fn references(&self, kinds: &[u32], wanted: impl Fn(&[u8]) -> bool) -> Vec<Reference> {
        let Some(symbols) = self.address::<Elf64_Sym>(elf::DT_SYMTAB) else { return Vec::new() };
        let strings = self.strings();
        let data = self.table::<Relocation>(elf::DT_RELA, elf::DT_RELASZ);
        let calls = self.table::<Relocation>(elf::DT_JMPREL, elf::DT_PLTRELSZ);
        let reference = |relocation: &Relocation| {
            // SAFETY: a relocation of these kinds names a symbol of this library's table.
            let symbol = unsafe { &*symbols.add(relocation.symbol as usize) };
            let start = strings.get(symbol.st_name as usize..).filter(|start| wanted(start))?;
            let name = CStr::from_bytes_until_nul(start).ok()?.into();
            Some(Reference { name, slot: self.base + relocation.offset, addend: relocation.addend })
        };
        // The relocations that name no symbol come first.
        let unnamed = self.values(elf::DT_RELACOUNT).next().unwrap_or(0);
        let of_kinds = data.iter().skip(unnamed).chain(calls).filter(|it| kinds.contains(&it.kind));
        of_kinds.filter_map(reference).collect()
    }

    /// Binds each reference for whose name `target` gives an address to that address.
    pub fn rewrite(
        &self,
        references: &[Reference],
        mut target: impl FnMut(&CStr) -> Option<usize>,
    ) -> std::io::Result<()> {
        let change =
            |it: &Reference| Some((it.slot, target(&it.name)?.wrapping_add_signed(it.addend)));
        self.store(&references.iter().filter_map(change).collect::<Vec<_>>())
    }

    fn store(&self, changes: &[(usize, usize)]) -> std::io::Result<()> {
        static PROTECTION: Mutex<()> = Mutex::new(());
        let _only_writer = PROTECTION.lock().unwrap_or_else(PoisonError::into_inner);
        let protected = self.protected();
        let unprotects = changes.iter().any(|(slot, _)| protected.contains(slot));
        if unprotects {
            protect(&protected, libc::PROT_READ | libc::PROT_WRITE)?;
        }
        for &(slot, value) in changes {
            // SAFETY: the slot is writable now. Other threads may be calling through it.
            unsafe { AtomicUsize::from_ptr(slot as *mut usize) }.store(value, Ordering::Release);
        }
        if unprotects { protect(&protected, libc::PROT_READ) } else { Ok(()) }
    }
}

fn protect(pages: &Range<usize>, access: c_int) -> std::io::Result<()> {
    // SAFETY: these pages hold data, and stay readable.
    match unsafe { libc::mprotect(pages.start as *mut c_void, pages.len(), access) } {
        0 => Ok(()),
        _ => Err(std::io::Error::last_os_error()),
    }
}

pub fn page_size() -> usize {
    // SAFETY: `sysconf` has no preconditions.
    unsafe { libc::sysconf(libc::_SC_PAGESIZE) as usize }
}
