//! Which file answers a request for a library.

use crate::file::File;
use crate::link_map::{self, Cookie, LinkMap};
use crate::system::{self, Text, joined};
use crate::tools::Origin;
use crate::{direct, settings};
use alloc::ffi::CString;
use anympi_linkage::names::{self, INTERNAL_LIBRARIES, INTERNAL_SYMBOLS, Meaning, Part, TOOLS};
use anympi_linkage::protocol::{FORWARDER, PLACEHOLDER, REAL};
use anympi_linkage::{Family, Image};
use core::ffi::CStr;

pub struct Requests {
    /// What the latest request leaves to do when a file is found or opened for it.
    pending: Pending,
    /// The ABI that the process has asked for.
    pub family: Option<Family>,
    /// Of the latest request.
    pub origin: Origin,
    /// The loader reads it after we have returned.
    answer: Option<CString>,
}

#[derive(Clone, Copy, PartialEq)]
enum Pending {
    Nothing,
    ForBackend,
    Placeholder,
    /// Only the file that the program would have got can tell. It must be of this family, if one is given.
    Content(Option<Family>),
}

impl Requests {
    pub const fn new() -> Self {
        Self { pending: Pending::Nothing, family: None, origin: Origin::Program, answer: None }
    }

    /// `None` leaves the request to the loader.
    pub fn answer(&mut self, name: &CStr, asker: &Cookie) -> Option<&CStr> {
        let text = name.to_bytes();
        let is_for_backend = asker.has(Cookie::BACKEND) || text.starts_with(REAL.as_bytes());
        self.pending = if is_for_backend { Pending::ForBackend } else { Pending::Nothing };
        let (meaning, is_internal) =
            (names::meaning(text), INTERNAL_LIBRARIES.matching(text).is_some());
        if meaning.is_none() && !is_internal {
            return None;
        }
        let (map, image) = (asker.map(), asker.map().image()?);
        let answer = match meaning {
            _ if is_for_backend => sibling(map.name().to_bytes(), text),
            _ if is_vendors_tool() => None,
            None => self.for_internal(text, &image),
            Some(Meaning::Part(part)) => Some(self.for_part(part, text)),
            Some(Meaning::AnyFamily) => self.for_any_family(name, &image),
            Some(Meaning::Perhaps(part)) => self.for_perhaps(part, name),
        };
        self.give(name, answer?)
    }

    /// Looks at a file that the loader's search has come to.
    pub fn judge_candidate(&mut self, path: &CStr) -> Option<&CStr> {
        let Pending::Content(wanted) = self.pending else { return None };
        let family = family_of_file(path, wanted)?;
        (self.pending, self.family) = (Pending::Nothing, Some(family));
        // The loader will take the file for the candidate, so it must not need to know its own folder.
        self.give(path, settings::get().file(&[family.name(), FORWARDER]))
    }

    /// Says whether the library was loaded for the backend.
    pub fn note_opened(&mut self, map: &LinkMap) -> bool {
        let pending = core::mem::replace(&mut self.pending, Pending::Nothing);
        if pending == Pending::Placeholder && Some(map.name()) == self.answer.as_deref() {
            // The backend may need the real one.
            map.forget_asked_name();
        }
        pending == Pending::ForBackend
    }

    fn give(&mut self, asked: &CStr, answer: CString) -> Option<&CStr> {
        if settings::get().is_logging {
            let (asked, given) = (Text(asked.to_bytes()), answer.to_bytes());
            let given = Text(given.strip_prefix(REAL.as_bytes()).unwrap_or(given));
            system::say(format_args!("the request for {asked} gets {given}"));
        }
        Some(self.answer.insert(answer))
    }

    fn for_part(&mut self, part: &Part, name: &[u8]) -> CString {
        self.family = Some(part.family);
        let Some(real) = direct::file_for(part, name) else {
            return settings::get().file(&[part.family.name(), part.file_for(name)]);
        };
        self.pending = Pending::ForBackend;
        joined(&[REAL.as_bytes(), real.to_bytes()])
    }

    /// Another release's library would take the calls of the backend's own.
    fn for_internal(&mut self, name: &[u8], asker: &Image) -> Option<CString> {
        if imports_internals(asker) || !asker.needed().any(|needed| needed == name) {
            self.pending = Pending::ForBackend;
            return sibling(&settings::get().backend, name);
        }
        self.pending = Pending::Placeholder;
        Some(settings::get().file(&[PLACEHOLDER]))
    }

    fn for_any_family(&mut self, name: &CStr, asker: &Image) -> Option<CString> {
        let by_imports = || refers_to(asker, &["ompi_"]).then_some(Family::Openmpi);
        let told = by_imports().or(self.family).or_else(|| settings::get().abi());
        match told.or_else(direct::family) {
            Some(family) => Some(self.for_part(family.c_library(), b"")),
            None => self.by_content(name, None),
        }
    }

    fn for_perhaps(&mut self, part: &Part, name: &CStr) -> Option<CString> {
        let front = File::open(&settings::get().file(&[part.family.name(), part.family.soname()]))?;
        let calls_mpi = |image: &Image| {
            // Libraries for multiple precision have names such as `mpi_init`.
            let names = image.imports().map(|symbol| symbol.name().to_bytes());
            names
                .filter(|it| !it.starts_with(b"mpi_") || it.ends_with(b"_"))
                .any(|it| front.exports(it))
        };
        let users = || link_map::loaded().filter(|it| it.needed().any(|it| it == name.to_bytes()));
        // Open MPI 1.4 and LAM have this soname too.
        if users().any(|image| refers_to(&image, &["ompi_", "lam_"])) {
            None
        } else if users().any(|image| calls_mpi(&image)) {
            Some(self.for_part(part, b""))
        } else {
            self.by_content(name, Some(part.family))
        }
    }

    fn by_content(&mut self, name: &CStr, wanted: Option<Family>) -> Option<CString> {
        if name.to_bytes().contains(&b'/') {
            return Some(self.for_part(family_of_file(name, wanted)?.c_library(), b""));
        }
        self.pending = Pending::Content(wanted);
        None
    }
}

fn family_of_file(path: &CStr, wanted: Option<Family>) -> Option<Family> {
    File::open(path)?.family().filter(|&family| wanted.is_none_or(|wanted| wanted == family))
}

/// The program's RPATH would otherwise bring the backend a part of the program's own MPI.
fn sibling(library: &[u8], name: &[u8]) -> Option<CString> {
    let folder =
        library.strip_suffix(names::file_name(library)).filter(|it| it.starts_with(b"/"))?;
    let path = joined(&[folder, name]);
    (!name.contains(&b'/') && File::open(&path).is_some()).then_some(path)
}

/// This also finds the data that a program copies into itself.
fn refers_to(image: &Image, starts: &[&str]) -> bool {
    image
        .references()
        .any(|(_, it)| starts.iter().any(|start| it.text.starts_with(start.as_bytes())))
}

fn imports_internals(image: &Image) -> bool {
    image.imports().any(|symbol| INTERNAL_SYMBOLS.start(symbol.text))
}

/// Such as `ompi_info` or a launcher, which belong with their own library.
pub fn is_vendors_tool() -> bool {
    let is_named =
        |file: CString| TOOLS.iter().any(|it| it.as_bytes() == names::file_name(file.to_bytes()));
    let is_rank =
        |program: &Image| refers_to(program, &["MPI_Init", "MPI_Session_init", "mpi_init"]);
    link_map::loaded()
        .next()
        .is_some_and(|program| imports_internals(&program) && !is_rank(&program))
        || system::program_file().is_some_and(is_named)
}
