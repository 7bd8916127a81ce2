//! Takes a preloaded profiling tool that was built for the backend out of the program's way. Its MPI
//! functions are hidden from the loader, for the front to call, and all else that it wraps stays wrapped.

use crate::file::File;
use crate::link_map::{self, Cookie};
use crate::{direct, settings, system};
use anympi_linkage::image::{Symbol, tag};
use anympi_linkage::names::{self, INTERNAL_LIBRARIES, INTERNAL_SYMBOLS, Meaning};
use anympi_linkage::protocol::{COMPANION_MARK, TOOL_HOST};
use anympi_linkage::{Family, Image};
use core::ffi::CStr;

const LOCAL: u8 = 0;
const WEAK: u8 = 2;
const HIDDEN: u8 = 2;

/// Who has brought a library in.
#[derive(Clone, Copy, PartialEq)]
pub enum Origin {
    Program,
    Preload,
    Tool,
}

impl Origin {
    /// While the process starts. The loader asks for preloads in the program's name.
    pub fn of(name: &CStr, asker: &Cookie) -> Self {
        let Some(image) = asker.map().image() else { return Self::Program };
        let is_program = asker.map().name().is_empty();
        match asker.has(Cookie::PRELOADED) {
            true if image.is_set_aside() => Self::Tool,
            true => Self::Preload,
            false if is_program && image.needed().all(|it| it != name.to_bytes()) => Self::Preload,
            false => Self::Program,
        }
    }
}

fn family_of(library: &[u8]) -> Option<Family> {
    match names::meaning(library)? {
        Meaning::Part(part) | Meaning::Perhaps(part) => Some(part.family),
        Meaning::AnyFamily => None,
    }
}

/// The family of a library that a preload has brought in, if it is part of a tool for the backend. One that
/// just calls MPI, such as HDF5, gets its handles from the program, unless a tool has asked for it.
pub fn family_to_set_aside(image: &Image, origin: Origin) -> Option<Family> {
    let family = (origin != Origin::Program).then(|| image.needed().find_map(family_of))??;
    let imports = |start: &[u8]| image.imports().any(|symbol| symbol.text.starts_with(start));
    let wraps = || image.definitions().any(|symbol| names::is_c_function(symbol.text));
    let calls_mpi = || image.imports().any(|symbol| names::is_of_mpi(symbol.text));
    let is_tool = origin == Origin::Tool || wraps() || imports(b"PMPI_") || !calls_mpi();
    // A tool of the program's own ABI can stay in front, where it also sees what is filled in.
    let programs = link_map::loaded().next()?.needed().find_map(family_of);
    let is_wanted = is_tool && programs != Some(family) && !image.exports(COMPANION_MARK);
    (is_wanted && direct::backends_family() == Some(family) && !direct::is_on()).then_some(family)
}

fn bind_as(symbol: Symbol, binding: u8, st_other: u8) {
    let st_info = binding << 4 | symbol.entry.st_info & 0xf;
    // SAFETY: only the symbol's binding changes.
    unsafe {
        system::overwrite(symbol.entry, libc::Elf64_Sym { st_info, st_other, ..*symbol.entry })
    };
}

/// Runs before the tool's dependencies are loaded.
pub fn set_aside(tool: &Image, family: Family) -> Option<()> {
    let front = File::open(&settings::get().file(&[family.name(), family.soname()]))?;
    for symbol in tool.definitions().filter(Symbol::is_function) {
        let name = symbol.name().to_bytes();
        if front.exports(name) || names::is_fortran_procedure(name) {
            bind_as(symbol, LOCAL, HIDDEN);
        }
    }
    // The host binds these, once the tool is relocated.
    let is_backends = |it: &Symbol| names::is_of_mpi(it.text) || INTERNAL_SYMBOLS.start(it.text);
    tool.imports().filter(is_backends).for_each(|symbol| bind_as(symbol, WEAK, 0));

    // An answer to the request would not do: the loader does not ask if a front has that name already.
    let host = settings::get().file(&[TOOL_HOST]).into_raw().addr();
    let offset = host.wrapping_sub(tool.address::<u8>(tag::STRTAB)?.addr());
    for (entry, name) in tool.needed_entries() {
        if family_of(name).is_some() || INTERNAL_LIBRARIES.matching(name).is_some() {
            // SAFETY: the loader adds this to the address of the string table, and the name is kept for good.
            unsafe { system::overwrite(&raw const entry.value, offset) };
        }
    }
    Some(())
}
