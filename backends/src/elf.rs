//! What a file says of itself, read without running any of it.

use crate::{Family, Problem, Vendor, arch};
use anympi_linkage::names;
use anympi_linkage::protocol::COMPANION_MARK;
use object::elf::{self, FileHeader64};
use object::read::elf::{Dyn, FileHeader, ProgramHeader, SectionHeader, Sym};
use object::{NativeEndian as Endian, ReadCache, ReadRef};
use std::ffi::OsStr;
use std::fs::File;
use std::io::ErrorKind;
use std::os::unix::ffi::OsStrExt;
use std::path::Path;

type Header = FileHeader64<Endian>;
const ENDIAN: Endian = object::LittleEndian;

pub struct Elf(ReadCache<File>);

impl Elf {
    pub fn open(path: &Path) -> Result<Self, Problem> {
        let unreadable = |error: std::io::Error| match error.kind() {
            ErrorKind::NotFound => Problem::Missing,
            _ => Problem::Unreadable(error),
        };
        // Opening a pipe would hang.
        if !path.metadata().map_err(unreadable)?.is_file() {
            return Err(Problem::NotElf);
        }
        let file = Self(ReadCache::new(File::open(path).map_err(unreadable)?));
        match file.0.read_bytes_at(0, 5) {
            Ok([0x7f, b'E', b'L', b'F', elf::ELFCLASS64]) => {}
            Ok([0x7f, b'E', b'L', b'F', _]) => return Err(Problem::OtherProcessor),
            _ => return Err(Problem::NotElf),
        }
        if file.header()?.e_machine(ENDIAN) != arch::ELF_MACHINE {
            return Err(Problem::OtherProcessor);
        }
        // The section table is last, so this also catches a truncated file, which kills `dlopen`.
        file.header()?.sections(ENDIAN, &file.0)?;
        Ok(file)
    }

    /// Opens a file, unless it is one of our fronts or of their companions.
    pub fn open_backend(path: &Path) -> Result<Self, Problem> {
        let file = Self::open(path)?;
        let is_ours = Family::of_front(|name| file.has_export(name)).is_some()
            || file.has_export(COMPANION_MARK);
        if is_ours { Err(Problem::OwnFront) } else { Ok(file) }
    }

    fn header(&self) -> object::Result<&Header> {
        Header::parse(&self.0)
    }

    fn section(&self, kind: u32) -> Option<(&elf::SectionHeader64<Endian>, &[u8])> {
        let sections = self.header().ok()?.sections(ENDIAN, &self.0).ok()?;
        let section = sections.iter().find(|section| section.sh_type(ENDIAN) == kind)?;
        let strings = sections.section(section.link(ENDIAN)).ok()?.data(ENDIAN, &self.0).ok()?;
        Some((section, strings))
    }

    /// Each with the strings from its name on.
    fn symbols(&self, table: u32) -> impl Iterator<Item = (&elf::Sym64<Endian>, &[u8])> {
        let table = self.section(table).and_then(|(section, strings)| {
            let symbols: &[elf::Sym64<Endian>] = section.data_as_array(ENDIAN, &self.0).ok()?;
            Some((symbols, strings))
        });
        let (symbols, strings) = table.unwrap_or_default();
        let rest = |offset: u32| strings.get(offset as usize..).unwrap_or_default();
        symbols.iter().map(move |symbol| (symbol, rest(symbol.st_name(ENDIAN))))
    }

    pub fn exports(&self) -> impl Iterator<Item = &[u8]> {
        self.symbols(elf::SHT_DYNSYM)
            .filter(|(symbol, _)| !symbol.is_undefined(ENDIAN))
            .map(|(_, rest)| string(rest, 0))
    }

    /// The symbols that the file takes from elsewhere, weak ones too.
    pub fn imports(&self) -> impl Iterator<Item = &[u8]> {
        self.symbols(elf::SHT_DYNSYM)
            .filter(|(symbol, _)| symbol.is_undefined(ENDIAN))
            .map(|(_, rest)| string(rest, 0))
    }

    fn defines(&self, table: u32, name: &str) -> bool {
        let is_named =
            |rest: &[u8]| rest.get(name.len()) == Some(&0) && rest.starts_with(name.as_bytes());
        self.symbols(table).any(|(symbol, rest)| is_named(rest) && !symbol.is_undefined(ENDIAN))
    }

    pub fn has_export(&self, name: &str) -> bool {
        self.defines(elf::SHT_DYNSYM, name)
    }

    /// Whether an MPI library is linked into this program. A stripped one shows only by its vendor's
    /// text, which a program that loads libraries may hold for other reasons.
    pub fn has_mpi_inside(&self) -> bool {
        let needed = self.needed();
        if needed.iter().any(|name| names::meaning(name.as_bytes()).is_some()) {
            return false;
        }
        ["PMPI_Init", "PMPI_Init_thread"].iter().any(|name| self.defines(elf::SHT_SYMTAB, name))
            || (needed.is_empty() && self.vendor() != Vendor::Other)
    }

    /// The strings of the dynamic section's entries with this tag, such as `DT_NEEDED`.
    fn dynamic_strings(&self, tag: u32) -> Vec<&OsStr> {
        let Some((section, strings)) = self.section(elf::SHT_DYNAMIC) else { return Vec::new() };
        let entries: &[elf::Dyn64<Endian>] = section.data_as_array(ENDIAN, &self.0).unwrap_or(&[]);
        let tagged = entries.iter().filter(|entry| entry.d_tag(ENDIAN) == u64::from(tag));
        tagged.map(|entry| OsStr::from_bytes(string(strings, entry.d_val(ENDIAN)))).collect()
    }

    pub fn needed(&self) -> Vec<&OsStr> {
        self.dynamic_strings(elf::DT_NEEDED)
    }

    /// Its RPATH and RUNPATH, as they are written.
    pub fn run_path(&self) -> String {
        let paths = [elf::DT_RPATH, elf::DT_RUNPATH].map(|tag| self.dynamic_strings(tag)).concat();
        paths.join(OsStr::new(":")).to_string_lossy().into()
    }

    pub fn soname(&self) -> Option<&OsStr> {
        self.dynamic_strings(elf::DT_SONAME).pop()
    }

    /// The dynamic loader that a program asks for. A static program has none.
    pub fn interpreter(&self) -> Option<&Path> {
        let segments = self.header().ok()?.program_headers(ENDIAN, &self.0).ok()?;
        let path =
            segments.iter().find_map(|segment| segment.interpreter(ENDIAN, &self.0).ok()?)?;
        Some(Path::new(OsStr::from_bytes(path)))
    }

    pub fn family(&self) -> Option<Family> {
        Family::by_exports(|name| self.has_export(name))
    }

    pub fn vendor(&self) -> Vendor {
        if self.family() == Some(Family::Openmpi) {
            return Vendor::Openmpi;
        }
        let constants = || {
            let sections = self.header().ok()?.sections(ENDIAN, &self.0).ok()?;
            sections.section_by_name(ENDIAN, b".rodata")?.1.data(ENDIAN, &self.0).ok()
        };
        Vendor::in_text(constants().unwrap_or_default())
    }
}

fn string(table: &[u8], offset: u64) -> &[u8] {
    let rest = table.get(offset as usize..).unwrap_or_default();
    &rest[..memchr::memchr(0, rest).unwrap_or(0)]
}
