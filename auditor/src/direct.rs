//! Leads a program to the backend itself, with no front in between.

use crate::file::File;
use crate::system::{self, Text, joined};
use crate::{restart, settings};
use alloc::ffi::CString;
use alloc::string::ToString;
use alloc::vec::Vec;
use anympi_linkage::names::{self, EXTENSION_SYMBOLS, Meaning, Part};
use anympi_linkage::protocol::{ALWAYS, DIRECT_VARIABLE, IF_NEEDED};
use anympi_linkage::{Family, Image};

fn is_asked_for() -> bool {
    settings::get().direct.eq_ignore_ascii_case(ALWAYS.as_bytes())
}

pub fn is_on() -> bool {
    let setting = &settings::get().direct[..];
    let is_number = setting.first().is_some_and(u8::is_ascii_digit);
    is_asked_for() || (is_number && setting == system::process_id().to_string().as_bytes())
}

pub fn backends_family() -> Option<Family> {
    File::open(&joined(&[&settings::get().backend]))?.family()
}

/// The backend's, if this process runs directly on it.
pub fn family() -> Option<Family> {
    is_on().then(backends_family).flatten()
}

/// The backend's own library for `part`. Intel MPI keeps its bindings one folder up.
fn counterpart(part: &Part, name: &[u8]) -> Option<CString> {
    let backend = &settings::get().backend[..];
    if part.is_c_library {
        return Some(joined(&[backend]));
    }
    let folder = backend.strip_suffix(names::file_name(backend))?;
    let others = part.files.iter().chain(part.patterns.iter()).map(|it| it.as_bytes());
    let names = [names::file_name(name)].into_iter().chain(others);
    let mut paths = names.flat_map(|name| [&b""[..], b"../"].map(|up| joined(&[folder, up, name])));
    paths.find(|path| File::open(path).is_some())
}

/// `None` if the request is for a front to answer.
pub fn file_for(part: &Part, name: &[u8]) -> Option<CString> {
    let is_kin = family() == Some(part.family);
    let found = is_kin.then(|| counterpart(part, name)).flatten();
    if found.is_none() && (is_kin || is_asked_for()) {
        system::stop(format_args!(
            "the program cannot run directly on {}, which has nothing for its {} of the {} ABI. Leave \
             out --direct.",
            Text(&settings::get().backend),
            part.file_for(name),
            part.family.name(),
        ));
    }
    found
}

/// Starts the process again on the backend itself, if `image` imports something that no front has, and
/// the backend has all that it imports.
pub fn restart_if_needed(image: &Image) {
    let setting = &settings::get().direct[..];
    let is_allowed =
        setting == IF_NEEDED.as_bytes() || setting.first().is_some_and(u8::is_ascii_digit);
    let imports = || image.imports().filter(|symbol| !symbol.is_weak());
    let extensions = || imports().filter(|symbol| EXTENSION_SYMBOLS.start(symbol.text));
    if !is_allowed || extensions().next().is_none() || is_on() {
        return;
    }
    let (family, mut ours, mut theirs) = (backends_family(), Vec::new(), Vec::new());
    for name in image.needed() {
        let Some(Meaning::Part(part) | Meaning::Perhaps(part)) = names::meaning(name) else {
            continue;
        };
        let real = counterpart(part, name).filter(|_| family == Some(part.family));
        let Some(real) = real.and_then(|path| File::open(&path)) else { return };
        theirs.push(real);
        for file in [part.file_for(name), part.family.soname()] {
            ours.extend(File::open(&settings::get().file(&[part.family.name(), file])));
        }
    }
    let have = |files: &[File], name: &[u8]| files.iter().any(|file| file.exports(name));
    let mut unserved = extensions().map(|it| it.name().to_bytes()).filter(|it| !have(&ours, it));
    let Some(needed) = unserved.find(|name| have(&theirs, name)) else { return };
    let mut served = imports().map(|symbol| symbol.name().to_bytes()).filter(|it| have(&ours, it));
    if served.all(|name| have(&theirs, name)) {
        if settings::get().is_logging {
            let (name, backend) = (Text(needed), Text(&settings::get().backend));
            system::say(format_args!(
                "no front has {name}, so the program runs directly on {backend}"
            ));
        }
        restart::with(DIRECT_VARIABLE, system::process_id().to_string().as_bytes());
    }
}
