//! A library or program, read through its dynamic section as the loader reads it.

use core::ffi::CStr;
use core::slice::from_raw_parts;
use libc::{Elf64_Ehdr, Elf64_Phdr, Elf64_Sym};

/// Tags of the dynamic section.
pub mod tag {
    pub const NEEDED: u64 = 1;
    pub const PLTRELSZ: u64 = 2;
    pub const PLTGOT: u64 = 3;
    pub const HASH: u64 = 4;
    pub const STRTAB: u64 = 5;
    pub const SYMTAB: u64 = 6;
    pub const RELA: u64 = 7;
    pub const RELASZ: u64 = 8;
    pub const STRSZ: u64 = 10;
    pub const SONAME: u64 = 14;
    pub const JMPREL: u64 = 23;
    pub const BIND_NOW: u64 = 24;
    pub const FLAGS: u64 = 30;
    pub const GNU_HASH: u64 = 0x6fff_fef5;
    pub const RELACOUNT: u64 = 0x6fff_fff9;
    pub const FLAGS_1: u64 = 0x6fff_fffb;
}

#[repr(C)]
pub struct DynamicEntry {
    pub tag: u64,
    pub value: usize,
}

#[repr(C)]
pub struct Relocation {
    pub offset: usize,
    pub kind: u32,
    symbol: u32,
    pub addend: isize,
}

#[derive(Clone, Copy)]
pub struct Image<'a> {
    /// What the loader has added to each address, or where the file's bytes are.
    pub base: usize,
    pub dynamic: *const DynamicEntry,
    /// Only for a file, whose segments are not where their addresses say.
    segments: &'a [Elf64_Phdr],
}

#[derive(Clone, Copy)]
pub struct Symbol<'a> {
    pub entry: &'a Elf64_Sym,
    /// The string table from its name on. Most names are not worth measuring.
    pub text: &'a [u8],
}

struct GnuHash<'a> {
    /// The symbols before this one are not in the table.
    first: usize,
    buckets: &'a [u32],
    chains: *const u32,
}

impl<'a> Symbol<'a> {
    pub fn name(&self) -> &'a CStr {
        CStr::from_bytes_until_nul(self.text).unwrap_or_default()
    }

    pub fn is(&self, name: &[u8]) -> bool {
        self.text.get(name.len()) == Some(&0) && self.text.starts_with(name)
    }

    pub fn is_defined(&self) -> bool {
        self.entry.st_shndx != 0
    }

    pub fn is_weak(&self) -> bool {
        self.entry.st_info >> 4 == 2
    }

    pub fn is_function(&self) -> bool {
        self.entry.st_info & 0xf == 2
    }
}

/// The program headers of a whole 64-bit ELF file, whose bytes are aligned as a mapping is.
pub fn segments_of(file: &[u8]) -> Option<&[Elf64_Phdr]> {
    let header = file.get(..size_of::<Elf64_Ehdr>()).filter(|it| it.starts_with(b"\x7fELF\x02"))?;
    // SAFETY: any bytes are a header.
    let header = unsafe { header.as_ptr().cast::<Elf64_Ehdr>().read_unaligned() };
    // SAFETY: likewise.
    let (skipped, segments, _) = unsafe { file.get(header.e_phoff as usize..)?.align_to() };
    let segments: &[Elf64_Phdr] = segments.get(..header.e_phnum.into())?;
    let is_inside = |it: &Elf64_Phdr| it.p_offset.saturating_add(it.p_filesz) <= file.len() as u64;
    (skipped.is_empty() && segments.iter().all(is_inside)).then_some(segments)
}

impl<'a> Image<'a> {
    /// # Safety
    /// The two must be those of a library that stays loaded for `'a`.
    pub unsafe fn loaded(base: usize, dynamic: *const DynamicEntry) -> Self {
        Self { base, dynamic, segments: &[] }
    }

    /// # Safety
    /// The file's tables are trusted as the loader would trust them.
    pub unsafe fn of_file(file: &'a [u8]) -> Option<Self> {
        let (base, segments) = (file.as_ptr().addr(), segments_of(file)?);
        let dynamic =
            segments.iter().find(|it| it.p_type == libc::PT_DYNAMIC && it.p_filesz > 0)?;
        Some(Self { base, dynamic: file[dynamic.p_offset as usize..].as_ptr().cast(), segments })
    }

    pub fn entries(&self, tag: u64) -> impl Iterator<Item = &'a DynamicEntry> + use<'a> {
        let start = self.dynamic;
        // SAFETY: the dynamic section ends with a tag of 0.
        let entries = (0..).map(move |index| unsafe { &*start.add(index) });
        entries.take_while(|entry| entry.tag != 0).filter(move |entry| entry.tag == tag)
    }

    pub fn value(&self, tag: u64) -> Option<usize> {
        self.entries(tag).next().map(|entry| entry.value)
    }

    pub fn address<T>(&self, tag: u64) -> Option<*const T> {
        let value = self.value(tag)?;
        if self.segments.is_empty() {
            // The loader has added the base already, unless the section is read-only, as the vDSO's
            // is. Some kernels link that to the top of memory.
            let is_moved = value as isize >= self.base as isize;
            return Some(if is_moved { value } else { self.base.wrapping_add(value) } as *const T);
        }
        self.segments.iter().filter(|it| it.p_type == libc::PT_LOAD).find_map(|it| {
            let within = (value as u64).checked_sub(it.p_vaddr).filter(|at| *at < it.p_filesz)?;
            Some((self.base + (it.p_offset + within) as usize) as *const T)
        })
    }

    fn table<T>(&self, start: u64, size: u64) -> &'a [T] {
        let Some((start, bytes)) = self.address(start).zip(self.value(size)) else { return &[] };
        // SAFETY: the loader works through this same table.
        unsafe { from_raw_parts(start, bytes / size_of::<T>()) }
    }

    pub fn needed_entries(&self) -> impl Iterator<Item = (&'a DynamicEntry, &'a [u8])> + use<'a> {
        let strings = self.table::<u8>(tag::STRTAB, tag::STRSZ);
        self.entries(tag::NEEDED).filter_map(move |entry| {
            Some((entry, strings.get(entry.value..)?.split(|&byte| byte == 0).next()?))
        })
    }

    pub fn needed(&self) -> impl Iterator<Item = &'a [u8]> + use<'a> {
        self.needed_entries().map(|(_, name)| name)
    }

    /// Whether it is a tool to which the auditor has given a dependency from outside its own strings.
    pub fn is_set_aside(&self) -> bool {
        self.entries(tag::NEEDED).any(|entry| Some(entry.value) > self.value(tag::STRSZ))
    }

    /// The function takes an index that one of the image's tables holds.
    fn symbol_by_index(&self) -> impl Fn(usize) -> Symbol<'a> + use<'a> {
        let symbols = self.address::<Elf64_Sym>(tag::SYMTAB).unwrap_or_default();
        let strings = self.table::<u8>(tag::STRTAB, tag::STRSZ);
        move |index| {
            // SAFETY: the index is of this table.
            let entry = unsafe { &*symbols.add(index) };
            Symbol { entry, text: strings.get(entry.st_name as usize..).unwrap_or_default() }
        }
    }

    /// The places in which it keeps what a symbol stands for.
    pub fn references(&self) -> impl Iterator<Item = (&'a Relocation, Symbol<'a>)> + use<'a> {
        let data = self.table::<Relocation>(tag::RELA, tag::RELASZ);
        let calls = self.table::<Relocation>(tag::JMPREL, tag::PLTRELSZ);
        // The relocations that name no symbol come first.
        let named = data.iter().skip(self.value(tag::RELACOUNT).unwrap_or(0)).chain(calls);
        let symbol = self.symbol_by_index();
        named.filter(|it| it.symbol != 0).map(move |it| (it, symbol(it.symbol as usize)))
    }

    fn gnu_hash(&self) -> Option<GnuHash<'a>> {
        let words = self.address::<u32>(tag::GNU_HASH)?;
        // SAFETY: four words give the sizes. A Bloom filter, the buckets and the chains follow.
        unsafe {
            let [buckets, first, filter, _] = words.cast::<[u32; 4]>().read().map(|it| it as usize);
            let buckets = from_raw_parts(words.add(4 + 2 * filter), buckets);
            Some(GnuHash { first, buckets, chains: buckets.as_ptr_range().end })
        }
    }

    /// Only the older kind of hash table tells.
    fn symbol_count(&self) -> Option<usize> {
        // SAFETY: it is the table's second word.
        self.address::<u32>(tag::HASH).map(|words| unsafe { *words.add(1) } as usize)
    }

    /// The symbols that it takes from elsewhere, weak ones too.
    pub fn imports(&self) -> impl Iterator<Item = Symbol<'a>> + use<'a> {
        // They come before the hashed ones. That is no help where nothing is hashed, nor in a program
        // with fixed addresses, which also hashes the functions whose address it takes.
        let is_sorted = self.base != 0 && self.segments.is_empty();
        let unhashed = self.gnu_hash().map(|it| it.first).filter(|&first| first > 1 && is_sorted);
        let referred = || self.references().map(|(it, _)| it.symbol as usize + 1).max();
        let count = unhashed.or(self.symbol_count()).or_else(referred).unwrap_or(0);
        (1..count).map(self.symbol_by_index()).filter(|symbol| !symbol.is_defined())
    }

    pub fn definitions(&self) -> impl Iterator<Item = Symbol<'a>> + use<'a> {
        let hashed = || {
            let GnuHash { first, buckets, chains } = self.gnu_hash()?;
            let last_chain =
                buckets.iter().max().filter(|&&start| start != 0).map(|&it| it as usize)?;
            // SAFETY: as in `export`.
            (last_chain..)
                .find(|index| unsafe { *chains.add(index - first) } & 1 != 0)
                .map(|it| it + 1)
        };
        let count = self.symbol_count().or_else(hashed).unwrap_or(0);
        (1..count).map(self.symbol_by_index()).filter(Symbol::is_defined)
    }

    pub fn export(&self, name: &[u8]) -> Option<Symbol<'a>> {
        let symbol = |index| self.symbol_by_index()(index);
        let is_it = |symbol: &Symbol| symbol.is(name) && symbol.is_defined();
        let Some(GnuHash { first, buckets, chains }) = self.gnu_hash() else {
            return (1..self.symbol_count()?).map(self.symbol_by_index()).find(is_it);
        };
        let hash = name
            .iter()
            .fold(5381u32, |hash, &byte| hash.wrapping_mul(33).wrapping_add(byte.into()));
        let mut index = buckets[(hash as usize).checked_rem(buckets.len())?] as usize;
        loop {
            // SAFETY: a bucket is 0 or starts a chain, whose last word is odd.
            let link = unsafe { *chains.add(index.checked_sub(first.max(1))?) };
            if link | 1 == hash | 1 && is_it(&symbol(index)) {
                return Some(symbol(index));
            }
            index = if link & 1 == 0 { index + 1 } else { 0 };
        }
    }

    pub fn exports(&self, name: &str) -> bool {
        self.export(name.as_bytes()).is_some()
    }
}
