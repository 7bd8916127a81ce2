//! Points the references of the backend, and of each plugin that it opens, back at the backend.

use super::exposure::{self, BACKEND, may_collide};
use super::image::Reference;
use super::plugins::locate;
use super::{Handle, Image};
use crate::{arch, settings};
use anympi_linkage::protocol::REAL;
use libloading::os::unix as dl;
use std::ffi::{CStr, CString, OsStr, OsString, c_char, c_int, c_void};
use std::os::unix::ffi::{OsStrExt, OsStringExt};
use std::path::Path;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

/// How things stood once the backend was loaded.
struct Start {
    /// The dynamic sections of the program's libraries.
    programs: Vec<usize>,
    /// The references to `dlopen` of the backend's libraries, which are never closed.
    openers: Vec<Reference>,
}

static START: OnceLock<Start> = OnceLock::new();
/// Whether another party has taken those references over, as UCX does on machines with GPUs.
static IS_DISPLACED: AtomicBool = AtomicBool::new(false);

/// The name under which the auditor lets a library and its dependencies be what they are.
fn as_real(path: &Path) -> OsString {
    let is_marked = path.as_os_str().as_encoded_bytes().starts_with(REAL.as_bytes());
    let mark = if path.is_absolute() && !is_marked { REAL } else { "" };
    OsString::from_iter([mark.as_ref(), path.as_os_str()])
}

/// Opens a library for good, or gives the dynamic loader's reason.
pub(crate) fn open(path: &Path, flags: c_int) -> Result<Handle, String> {
    // SAFETY: running the library's constructors is what the user has asked for.
    let library = unsafe { dl::Library::open(Some(as_real(path)), flags | dl::RTLD_LAZY) };
    let reason = |error: libloading::Error| {
        std::error::Error::source(&error)
            .map_or(error.to_string(), ToString::to_string)
            .replace(REAL, "")
    };
    Ok(Handle::new(library.map_err(reason)?.into_raw()))
}

/// The dynamic sections of the loaded libraries, sorted.
pub(crate) fn loaded() -> Vec<usize> {
    let mut sections = Image::select(|image| Some(image.dynamic));
    sections.sort_unstable();
    sections
}

/// `opened` and its dependencies, except for those that were loaded `before`: they are the program's own,
/// or done already.
pub(crate) fn new_libraries(opened: Handle, before: &[usize]) -> Vec<Image> {
    // What another thread has loaded meanwhile may go again, so the names are copied.
    let mut new = Image::select(|image| {
        before.binary_search(&image.dynamic).is_err().then(|| (image, image.path().to_owned()))
    });
    let root = opened.dynamic();
    let mut found = Vec::from_iter(new.extract_if(.., |(image, _)| image.dynamic == root));
    for next in 0.. {
        let Some(&(image, _)) = found.get(next) else { break };
        for needed in image.needed() {
            found.extend(new.extract_if(.., |(_, path)| path.file_name() == needed.file_name()));
        }
    }
    found.into_iter().map(|(image, _)| image).collect()
}

/// Rebinds the backend, the libraries that were `preloaded` for it, and all that they have brought in
/// since `before`.
pub(crate) fn isolate(
    backend: Handle,
    soname: OsString,
    preloaded: &[Handle],
    mut before: Vec<usize>,
) -> std::io::Result<()> {
    BACKEND.get_or_init(|| (backend, soname));
    // The backend is ours to rebind even if the program has it already. So is the library that opens
    // Open MPI's plugins, which the compiler wrappers of Open MPI link to programs.
    let opener = backend.symbol(c"opal_init").and_then(|it| Image::containing(it.addr().get()));
    let own = exposure::backends_libraries();
    before.retain(|old| {
        *old != backend.dynamic()
            && opener.is_none_or(|it| *old != it.dynamic)
            && !own.contains(old)
    });
    let mut openers = Vec::new();
    for &root in preloaded.iter().chain([&backend]) {
        for image in new_libraries(root, &before) {
            openers.extend(rebind(&image)?.into_iter().filter(|it| *it.name == *c"dlopen"));
        }
    }
    START.get_or_init(|| Start { programs: before, openers });
    Ok(())
}

fn is_hooked(name: &[u8]) -> bool {
    name.starts_with(b"dlopen\0") || name.starts_with(b"dlsym\0")
}

fn hook(name: &CStr) -> Option<usize> {
    match name.to_bytes() {
        b"dlopen" => Some(dlopen as *const () as usize),
        b"dlsym" => Some(dlsym as *const () as usize),
        _ => None,
    }
}

/// Gives the references that it has looked at.
fn rebind(image: &Image) -> std::io::Result<Vec<Reference>> {
    exposure::note_as_backends(image.dynamic);
    let wanted = |name: &[u8]| may_collide(name) || is_hooked(name);
    let references = image.references(&arch::ADDRESS_RELOCATIONS, wanted);
    let of_backend = |name: &CStr| Some(BACKEND.get()?.0.symbol(name)?.addr().get());
    image.rewrite(&references, |name| hook(name).or_else(|| of_backend(name)))?;
    Ok(references)
}

fn rebind_new(opened: Handle, before: &[usize]) {
    for image in new_libraries(opened, before) {
        rebind(&image).map(drop).unwrap_or_else(give_up);
    }
}

/// Takes back the references to `dlopen` from whoever else has hooked them. The other hook still runs,
/// since such a party has changed our own reference too. This is for the calls in which a backend opens
/// plugins that need its symbols.
pub fn watch_loader() {
    let Some(start) = START.get() else { return };
    if start.openers.iter().all(|it| it.target() == dlopen as *const () as usize) {
        return;
    }
    IS_DISPLACED.store(true, Relaxed);
    let holds_one = |image: &Image| start.openers.iter().any(|it| image.holds(it.slot));
    for image in Image::select(|image| Some(image).filter(holds_one)) {
        let hooks = image.references(&arch::ADDRESS_RELOCATIONS, is_hooked);
        image.rewrite(&hooks, hook).unwrap_or_else(give_up);
    }
}

/// What the backend's libraries call in place of the real one.
#[unsafe(naked)]
unsafe extern "C" fn dlsym(_: *mut c_void, _: *const c_char) -> *mut c_void {
    arch::call_and_jump!(before_lookup, libc::dlsym)
}

/// A plugin may have been opened past our `dlopen`, but is of no use until it is looked into.
extern "C" fn before_lookup(handle: *mut c_void) {
    if [libc::RTLD_DEFAULT, libc::RTLD_NEXT].contains(&handle) {
        return;
    }
    watch_loader();
    if let Some(start) = START.get().filter(|_| IS_DISPLACED.load(Relaxed)) {
        // A plugin that is opened again may lie where it lay before, so it is never taken as done.
        let (plugin, mut done) = (Handle::new(handle), exposure::backends_libraries());
        done.remove(&plugin.dynamic());
        done.extend(start.programs.iter().chain([&Image::own().dynamic]));
        rebind_new(plugin, &Vec::from_iter(done));
    }
}

/// What the backend's libraries call in place of the real one.
#[unsafe(naked)]
unsafe extern "C" fn dlopen(name: *const c_char, flags: c_int) -> *mut c_void {
    arch::jump_with_caller!(open_for)
}

unsafe extern "C" fn open_for(name: *const c_char, flags: c_int, caller: usize) -> *mut c_void {
    // SAFETY: the arguments are those of `dlopen`.
    let given = unsafe { name.as_ref().map(|start| CStr::from_ptr(start)) };
    let located = given.and_then(|name| {
        let path = locate(name, caller).unwrap_or(OsStr::from_bytes(name.to_bytes()).into());
        CString::new(as_real(&path).into_vec()).ok()
    });
    let name = located.as_deref().map_or(name, CStr::as_ptr);
    // SAFETY: as above.
    if !name.is_null() && needs_backend(unsafe { CStr::from_ptr(name) }) {
        exposure::make_backend_global().unwrap_or_else(give_up);
    }
    let before = loaded();
    // SAFETY: as above.
    let opened = unsafe { libc::dlopen(name, flags) };
    if !opened.is_null() {
        rebind_new(Handle::new(opened), &before);
        watch_loader();
    }
    opened
}

fn give_up(error: std::io::Error) {
    settings::say(format_args!("cannot redirect the references of a plugin to MPI: {error}"));
    std::process::abort();
}

fn needs_backend(plugin: &CStr) -> bool {
    let needs = |soname: &OsStr| {
        let file = crate::elf::Elf::open(Path::new(OsStr::from_bytes(plugin.to_bytes())));
        file.is_ok_and(|file| file.needed().contains(&soname))
    };
    !exposure::is_backend_global() && BACKEND.get().is_some_and(|it| needs(&it.1))
}
