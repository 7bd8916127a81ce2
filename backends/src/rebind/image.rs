//! A library as it lies in memory, and the rewriting of its relocations.

use libc::Elf64_Phdr;
use std::ffi::{CStr, CString, OsStr, c_char, c_int, c_void};
use std::ops::Range;
use std::os::unix::ffi::OsStrExt;
use std::path::Path;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Mutex, PoisonError};

/// Its methods read the library's memory, so they are for [`Image::select`]'s function, or for a
/// library that is kept open.
#[derive(Clone, Copy)]
pub struct Image {
    base: usize,
    /// The address of the dynamic section.
    pub dynamic: usize,
    file: *const c_char,
    segments: *const [Elf64_Phdr],
}

/// A place in which a library keeps the address of a symbol.
pub(crate) struct Reference {
    pub name: CString,
    pub slot: usize,
    addend: isize,
}

impl Reference {
    /// Only while its library is loaded.
    pub fn target(&self) -> usize {
        word_at(self.slot)
    }
}

fn word_at(slot: usize) -> usize {
    // SAFETY: each slot is an aligned word of a loaded library.
    unsafe { AtomicUsize::from_ptr(slot as *mut usize) }.load(Ordering::Relaxed)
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
        Self::select(|image| image.holds(address).then_some(image)).pop()
    }

    pub fn holds(&self, address: usize) -> bool {
        self.spans(libc::PT_LOAD).any(|segment| segment.contains(&address))
    }

    /// The address of a function that it defines.
    pub fn function(&self, name: &CStr) -> Option<usize> {
        let symbol = self.tables().export(name.to_bytes()).filter(|it| it.is_function())?;
        Some(self.base + symbol.entry.st_value as usize)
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

    pub fn spans(&self, kind: u32) -> impl Iterator<Item = Range<usize>> {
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

    pub fn tables(&self) -> anympi_linkage::Image<'_> {
        // SAFETY: the library is loaded, as for all methods.
        unsafe { anympi_linkage::Image::loaded(self.base, self.dynamic as *const _) }
    }

    pub fn needed(&self) -> impl Iterator<Item = &Path> {
        self.tables().needed().map(|name| Path::new(OsStr::from_bytes(name)))
    }

    /// Its relocations of `kinds` whose names are `wanted`. That is shown only where a name starts,
    /// since most are not worth measuring.
    pub(crate) fn references(
        &self,
        kinds: &[u32],
        wanted: impl Fn(&[u8]) -> bool,
    ) -> Vec<Reference> {
        let all = self.tables().references();
        let chosen =
            all.filter(|(place, symbol)| kinds.contains(&place.kind) && wanted(symbol.text));
        Vec::from_iter(chosen.map(|(place, symbol)| Reference {
            name: symbol.name().into(),
            slot: self.base + place.offset,
            addend: place.addend,
        }))
    }

    /// Binds each reference for whose name `target` gives an address to that address.
    pub(crate) fn rewrite(
        &self,
        references: &[Reference],
        mut target: impl FnMut(&CStr) -> Option<usize>,
    ) -> std::io::Result<()> {
        let change =
            |it: &Reference| Some((it.slot, target(&it.name)?.wrapping_add_signed(it.addend)));
        self.store(&references.iter().filter_map(change).collect::<Vec<_>>())
    }

    pub(crate) fn redirect(&self, name: &CStr, function: *const ()) -> std::io::Result<()> {
        let calls = self.references(&crate::arch::ADDRESS_RELOCATIONS, |it| {
            it.starts_with(name.to_bytes_with_nul())
        });
        self.rewrite(&calls, |_| Some(function.addr()))
    }

    /// Replaces each word of its variables for which `change` gives another.
    pub fn replace_in_data(&self, change: impl Fn(usize) -> Option<usize>) -> std::io::Result<()> {
        // SAFETY: as in `spans`.
        let segments = unsafe { &*self.segments }.iter().filter(|it| it.p_type == libc::PT_LOAD);
        let writable =
            segments.zip(self.spans(libc::PT_LOAD)).filter(|it| it.0.p_flags & libc::PF_W != 0);
        const WORD: usize = size_of::<usize>();
        let slots = writable.flat_map(|(_, it)| {
            (it.start.next_multiple_of(WORD)..it.end / WORD * WORD).step_by(WORD)
        });
        self.store(&Vec::from_iter(slots.filter_map(|slot| Some((slot, change(word_at(slot))?)))))
    }

    /// Keeps the loader from giving it to whoever asks for its soname.
    pub fn drop_soname(&self) -> std::io::Result<()> {
        let entries = self.tables().entries(anympi_linkage::image::tag::SONAME);
        // Without its first letter it is no library's name.
        self.store(&Vec::from_iter(entries.map(|it| ((&raw const it.value).addr(), it.value + 1))))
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
