//! With an auditor, glibc sets the size of static TLS before it has seen the program's libraries, and
//! refuses one that does not fit. The usual setting is enough for most. For the rest, such as
//! ThreadSanitizer's, the process starts again with as much as it would have had without us.

use crate::file::File;
use crate::link_map::{self, LinkMap};
use crate::{arch, restart, settings};
use alloc::format;
use anympi_linkage::Image;
use anympi_linkage::image::tag;
use anympi_linkage::protocol::{TLS_TUNABLE, USUAL_TLS_BYTES};
use core::sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed};

const VARIABLE: &str = "GLIBC_TUNABLES";
const DF_STATIC_TLS: usize = 0x10;
/// What glibc leaves without the tunable.
const DEFAULT_BYTES: usize = 512;

static NEEDED: AtomicUsize = AtomicUsize::new(0);

/// Takes note of a library that the process starts with.
pub fn count(map: &LinkMap, image: &Image) {
    let is_flagged = image.value(tag::FLAGS).is_some_and(|flags| flags & DF_STATIC_TLS != 0);
    if map.name().is_empty() || !(is_flagged || holds_programs_variable(image)) {
        return;
    }
    let bytes = File::open(map.name()).map_or(0, |file| file.tls_bytes());
    let (needed, tunables) =
        (NEEDED.fetch_add(bytes, Relaxed) + bytes, settings::variable(VARIABLE));
    let mut each = tunables.rsplit(|&byte| byte == b':');
    let given =
        each.find_map(|it| str::from_utf8(it).ok()?.strip_prefix(TLS_TUNABLE)?.parse().ok());
    if needed > given.unwrap_or(DEFAULT_BYTES) {
        let ours = format!("{TLS_TUNABLE}{}", needed + USUAL_TLS_BYTES);
        let separator: &[u8] = if tunables.is_empty() { b"" } else { b":" };
        restart::with(VARIABLE, &[tunables, separator, ours.as_bytes()].concat());
    }
}

/// Such as a `threadprivate` variable of a Fortran module, which the program addresses as static.
fn holds_programs_variable(library: &Image) -> bool {
    static PROGRAM_MAY_HAVE_ONE: AtomicBool = AtomicBool::new(true);
    let program = link_map::loaded().next().filter(|_| PROGRAM_MAY_HAVE_ONE.load(Relaxed));
    let references = program.iter().flat_map(Image::references);
    let mut variables = references.filter(|it| it.0.kind == arch::STATIC_TLS_RELOCATION).peekable();
    PROGRAM_MAY_HAVE_ONE.store(variables.peek().is_some(), Relaxed);
    variables.any(|(_, symbol)| library.export(symbol.name().to_bytes()).is_some())
}
