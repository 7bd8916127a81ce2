//! Points a tool's references to MPI at the next tool or at the backend, as they would be without us.

use crate::rebind::{Handle, Image};
use crate::{Family, arch};
use anympi_linkage::names::{self, INTERNAL_SYMBOLS};
use std::ffi::{CStr, c_char, c_void};
use std::sync::OnceLock;

/// The tools' libraries, in the order in which they get a call. None is ever closed.
struct Chain {
    tools: Vec<Image>,
    backend: Handle,
}

// SAFETY: the images are only read, and stay loaded.
unsafe impl Send for Chain {}
unsafe impl Sync for Chain {}

static CHAIN: OnceLock<Chain> = OnceLock::new();

fn is_backends(name: &[u8]) -> bool {
    names::is_of_mpi(name) || INTERNAL_SYMBOLS.start(name)
}

/// This also finds the functions that the auditor has hidden from the loader.
fn first_function(tools: &[Image], name: &CStr) -> Option<usize> {
    tools.iter().find_map(|tool| tool.function(name))
}

/// The first tool's function of this name.
pub(super) fn wrapper(name: &CStr) -> Option<usize> {
    first_function(&CHAIN.get()?.tools, name)
}

pub fn has_tools() -> bool {
    CHAIN.get().is_some()
}

/// The preloaded tools, whose functions the auditor has taken out of the program's way.
pub(crate) fn set_aside() -> Vec<Image> {
    Image::select(|image| image.tables().is_set_aside().then_some(image))
}

pub(crate) fn bind(tools: Vec<Image>, backend: Handle) -> std::io::Result<()> {
    if tools.is_empty() {
        return Ok(());
    }
    let Chain { tools, .. } = CHAIN.get_or_init(|| Chain { tools, backend });
    tools.iter().try_for_each(|tool| {
        let wanted = |name: &[u8]| is_backends(name) || name.starts_with(b"dlsym\0");
        tool.rewrite(&tool.references(&arch::ADDRESS_RELOCATIONS, wanted), |name| match name {
            _ if name == c"dlsym" => Some(dlsym as *const () as usize),
            _ => wrapper(name).or_else(|| Some(backend.symbol(name)?.addr().get())),
        })
    })
}

/// What the tools call in place of the real one.
#[unsafe(naked)]
unsafe extern "C" fn dlsym(_: *mut c_void, _: *const c_char) -> *mut c_void {
    arch::answer_or_jump!(look_up, libc::dlsym)
}

/// An address, or else the handle to ask.
#[repr(C)]
struct Lookup(usize, *mut c_void);

unsafe extern "C" fn look_up(handle: *mut c_void, name: *const c_char, caller: usize) -> Lookup {
    // SAFETY: the arguments are those of `dlsym`.
    let name = unsafe { CStr::from_ptr(name) };
    let is_search = [libc::RTLD_NEXT, libc::RTLD_DEFAULT].contains(&handle);
    let chain = CHAIN.get().filter(|_| is_search && is_backends(name.to_bytes()));
    let Some(Chain { tools, backend }) = chain else { return Lookup(0, handle) };
    let own =
        tools.iter().position(|tool| tool.holds(caller)).filter(|_| handle == libc::RTLD_NEXT);
    let next = first_function(&tools[own.map_or(0, |own| own + 1)..], name);
    Lookup(next.unwrap_or(0), backend.raw())
}

/// The constructors of a tool that `dlopen` has loaded run before it can be bound. Where its request for MPI
/// has got a front or another copy of the library, they may have stored that one's functions.
pub(crate) fn mend_lookups(
    tool: Handle,
    libraries: &[Image],
    backend: Handle,
) -> std::io::Result<()> {
    const PROBE: &CStr = c"PMPI_Get_library_version";
    let got = tool.symbol(PROBE).filter(|&got| Some(got) != backend.symbol(PROBE));
    let got = got.and_then(|got| Image::containing(got.addr().get()));
    let is_mpi = |image: &Image| {
        let exports = |name: &str| image.tables().exports(name);
        Family::of_front(exports).or(Family::of_real_mpi(exports)).is_some()
    };
    let Some(wrong) = got.filter(is_mpi) else { return Ok(()) };
    libraries.iter().try_for_each(|library| {
        library.replace_in_data(|word| {
            let name = wrong.holds(word).then(|| crate::rebind::symbol_at(word))??;
            let name = std::ffi::CString::new(name).ok().filter(|it| is_backends(it.to_bytes()))?;
            Some(backend.symbol(&name)?.addr().get())
        })
    })
}
