//! Where a program or library has Fortran's sentinels. They are variables, known by their addresses, and
//! each binary may have its own.

use anympi_linkage::Image;
use anympi_linkage::names::{self, Meaning};
use anympi_linkage::protocol::COMPANION_MARK;
use object::read::elf::{FileHeader, Sym};
use object::{NativeEndian, ReadCache, elf};
use std::path::Path;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Sentinel {
    Bottom,
    InPlace,
    StatusIgnore,
    StatusesIgnore,
    ErrcodesIgnore,
    ArgvNull,
    ArgvsNull,
    Unweighted,
    WeightsEmpty,
    BufferAutomatic,
}

pub struct Block {
    symbols: &'static [&'static str],
    bytes: usize,
    sentinels: &'static [(Sentinel, usize)],
    is_of_dialect: bool,
}

/// The blocks of one Fortran library.
pub struct Layout {
    pub file: &'static str,
    blocks: &'static [Block],
    modern_dialect: &'static [&'static str],
}

include!(concat!(env!("OUT_DIR"), "/blocks.rs"));

/// Whose modules a binary was built with. A process has the last of these that any of its binaries has.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Modules {
    #[default]
    Usual,
    /// Another maker's for the same library.
    Dialect,
    /// That maker's `mpi_f08`.
    ModernDialect,
}

#[derive(Default)]
pub struct Found {
    /// With offsets from the binary's base, and their blocks' symbols.
    pub sentinels: Vec<(Sentinel, usize, &'static str)>,
    /// The symbols of the blocks that it takes from another binary.
    pub imported: Vec<&'static str>,
    /// Whether it is MPI itself.
    pub is_library: bool,
    pub modules: Modules,
    /// Whether it calls `mpi_f08`.
    is_modern: bool,
    /// Whether its compiler passes a `VALUE` argument as the address of a copy.
    pub copies_values: bool,
    /// Why its sentinels would be misread.
    pub problem: Option<String>,
}

/// The symbols that the loader does not see. A stripped file has none.
fn unexported(path: &Path, wanted: impl Fn(&[u8]) -> bool) -> Option<Vec<(Vec<u8>, usize, usize)>> {
    let (file, endian) =
        (&ReadCache::new(std::fs::File::open(path).ok()?), NativeEndian::default());
    let sections = elf::FileHeader64::parse(file).ok()?.sections(endian, file).ok()?;
    let table = sections.symbols(endian, file, elf::SHT_SYMTAB).ok().filter(|it| !it.is_empty())?;
    let strings = object::read::elf::SectionHeader::data(
        sections.section(table.string_section()).ok()?,
        endian,
        file,
    )
    .ok()?;
    let found = table.iter().filter(|it| !it.is_undefined(endian)).filter_map(|symbol| {
        let name =
            strings.get(symbol.st_name(endian) as usize..)?.split(|&byte| byte == 0).next()?;
        wanted(name).then(|| {
            (name.into(), symbol.st_value(endian) as usize, symbol.st_size(endian) as usize)
        })
    });
    Some(found.collect())
}

/// Whether this is Fortran's name of a function that goes wrong without the sentinels.
fn needs_sentinels(symbol: &[u8]) -> bool {
    let text = String::from_utf8_lossy(symbol);
    let name = text.to_lowercase();
    let has_one_case = name == text || text.to_uppercase() == text;
    let words = ["reduce", "gather", "scatter", "alltoall", "scan", "waitall", "testall"];
    has_one_case && name.starts_with("mpi_") && words.iter().any(|word| name.contains(word))
}

impl Layout {
    /// The one that a binary gets, which is the first that it is linked to.
    pub fn of(image: &Image) -> Option<&'static Self> {
        let of_part = |part: &names::Part| {
            LAYOUTS.iter().find(|layout| part.files.iter().any(|file| file == layout.file))
        };
        image.needed().find_map(|name| match names::meaning(name)? {
            Meaning::Part(part) => of_part(part),
            _ => None,
        })
    }

    pub const fn has_dialect(&self) -> bool {
        !self.modern_dialect.is_empty()
    }

    /// The variable that only `mpi_f08` uses, if there is one.
    pub fn modern_symbol(&self, sentinel: Sentinel) -> Option<&'static str> {
        let is_it = |it: &&Block| it.symbols.len() == 1 && it.sentinels[0].0 == sentinel;
        self.blocks.iter().find(is_it).map(|it| it.symbols[0]).filter(|_| !self.has_dialect())
    }

    pub fn find(&self, image: &Image, path: &Path) -> Found {
        // A plugin may be bound to the backend's variables, which say nothing of the program.
        let is_library = image.exports(COMPANION_MARK) || image.exports("PMPI_Init");
        let mut found = Found { is_library, ..Found::default() };
        let all =
            || self.blocks.iter().flat_map(|it| it.symbols.iter().map(move |name| (it, *name)));
        for (block, name) in all() {
            if let Some(symbol) = image.export(name.as_bytes()) {
                found.add(
                    block,
                    name,
                    symbol.entry.st_value as usize,
                    symbol.entry.st_size as usize,
                );
            }
        }
        if found.is_library || !image.needed().any(|name| names::meaning(name).is_some()) {
            return found;
        }
        let is_dialect =
            |name: &[u8]| self.modern_dialect.iter().any(|it| name.starts_with(it.as_bytes()));
        if image.references().any(|(_, symbol)| is_dialect(symbol.text)) {
            found.modules = Modules::ModernDialect;
        }
        let is_mark = |name: &[u8]| BY_REFERENCE.iter().any(|it| name.starts_with(it.as_bytes()));
        let symbols = || image.imports().chain(image.references().map(|it| it.1));
        found.copies_values = symbols().any(|symbol| is_mark(symbol.text));
        let known = |symbol: &[u8]| all().find(|it| it.1.as_bytes() == symbol);
        let imports = || image.imports().map(|symbol| symbol.name().to_bytes());
        found.imported = imports().filter_map(|it| Some(known(it)?.1)).collect();
        found.is_modern =
            imports().any(|it| it.starts_with(b"mpi_") && it.windows(4).any(|it| it == b"_f08"));
        let is_bound = found.sentinels.iter().any(|it| it.0 == Sentinel::InPlace)
            || !found.imported.is_empty();
        let Some(call) = imports().find(|it| !is_bound && needs_sentinels(it)) else {
            return found;
        };
        // C code calls Fortran's names too, without any sentinel. It spells them as the vendor's build did.
        let is_usual = call.ends_with(b"_") && !call.ends_with(b"__");
        match unexported(path, |symbol| known(symbol).is_some()) {
            Some(symbols) => symbols.into_iter().for_each(|(symbol, offset, bytes)| {
                known(&symbol).inspect(|(block, name)| found.add(block, name, offset, bytes));
            }),
            None if is_usual => {}
            None => {
                found.problem = Some(format!(
                    "it calls {}, but is stripped and exports no MPI_IN_PLACE. Link it with -rdynamic, or leave its symbols in",
                    String::from_utf8_lossy(call)
                ))
            }
        }
        found
    }
}

impl Found {
    /// Its problem in a process with these modules.
    pub fn problem_among(&self, modules: Modules) -> Option<String> {
        let has_ours = self.sentinels.iter().any(|it| it.2.starts_with("anympi_"));
        let clash = "it uses anympi's mpi_f08, and another part of the program Intel MPI's, whose handles are wider. Build both with the same";
        let clashes = modules == Modules::ModernDialect && self.is_modern && has_ours;
        self.problem.clone().or(clashes.then(|| clash.into()))
    }

    fn add(&mut self, block: &Block, name: &'static str, offset: usize, bytes: usize) {
        let has_in_place = block.sentinels.iter().any(|it| it.0 == Sentinel::InPlace);
        // A linker pads a block to the size that the vendor's library has.
        if has_in_place && !self.is_library && !(block.bytes..2 * block.bytes).contains(&bytes) {
            self.problem = Some(format!(
                "its block {name} has {bytes} bytes and not {}, so its default integers are not those of the MPI library",
                block.bytes
            ));
        }
        if block.is_of_dialect && !self.is_library {
            self.modules = self.modules.max(Modules::Dialect);
        }
        self.sentinels
            .extend(block.sentinels.iter().map(|&(it, within)| (it, offset + within, name)));
    }
}

pub fn refusal(path: &Path, problem: &str) -> String {
    format!("cannot serve the Fortran calls of {}: {problem}", path.display())
}
