//! Other MPI ABIs in the process.

use crate::rebind::{self, Image};
use crate::{Error, Family, arch};
use anympi_linkage::{TwoAbis, names};
use std::ffi::{c_char, c_int, c_void};
use std::sync::OnceLock;

/// The ABI that a library has, or with which it calls MPI.
fn abi_of(image: &anympi_linkage::Image) -> Option<Family> {
    let exports = |name: &str| image.exports(name);
    Family::of_front(exports)
        .or_else(|| Family::of_real_mpi(exports))
        .or_else(|| names::abi_called_by(image))
}

pub fn refuse_other_abis(ours: Family) -> Result<(), Error> {
    let backends = rebind::backends_libraries();
    let others = Image::select(|image| {
        let second = abi_of(&image.tables()).filter(|_| !backends.contains(&image.dynamic))?;
        let path = if image.file().is_empty() { "the program".as_ref() } else { image.path() };
        (second != ours).then(|| TwoAbis {
            first: ours,
            second,
            library: path.display().to_string(),
        })
    });
    others.into_iter().next().map_or(Ok(()), |found| Err(Error::TwoAbis(found)))
}

/// For a front that has just been loaded, and may never be called: a library that is there already can
/// take the calls that are meant for it. Fronts without a backend answer no call unchecked.
pub fn refuse_running_abis(ours: Family) -> Result<(), Error> {
    let real = Image::select(|image| Family::of_real_mpi(|name| image.tables().exports(name)));
    if real.is_empty() { Ok(()) } else { refuse_other_abis(ours) }
}

/// The first of the executable's own imports that is `wanted`, by its name and by whether it is weak.
fn import_of_program(wanted: impl Fn(&str, bool) -> bool) -> Option<String> {
    let mut found = Image::select(|image| {
        let tables = image.file().is_empty().then(|| image.tables())?;
        let mut imports =
            tables.imports().filter_map(|it| Some((it.name().to_str().ok()?, it.is_weak())));
        imports.find(|&(name, is_weak)| wanted(name, is_weak)).map(|it| it.0.into())
    });
    found.pop()
}

/// The loader would let a program run up to its first Fortran call, although no library has that.
pub fn refuse_unbound_fortran() -> Result<(), Error> {
    let starts_mpi =
        |name: &str| name.starts_with("mpi_init") || name.starts_with("mpi_session_init");
    let is_unbound =
        |call: &String| Image::select(|it| it.tables().exports(call).then_some(())).is_empty();
    let call = import_of_program(|name, is_weak| !is_weak && starts_mpi(name));
    call.filter(is_unbound).map_or(Ok(()), |call| Err(Error::UnboundFortran(call)))
}

/// Whether the executable itself calls a function, in C or in Fortran. Bindings import all there is.
pub fn program_imports(lowercase: &str) -> bool {
    import_of_program(|name, _| name.to_lowercase().contains(lowercase)).is_some()
}

static BEFORE_OPENING: OnceLock<fn()> = OnceLock::new();

/// Has `before_opening` run whenever one of the libraries that the program has now calls `dlopen`.
pub fn watch(before_opening: fn()) {
    extern "C" fn notify() {
        BEFORE_OPENING.get().inspect(|before_opening| before_opening());
    }
    #[unsafe(naked)]
    unsafe extern "C" fn dlopen(_: *const c_char, _: c_int) -> *mut c_void {
        arch::call_and_jump!(notify, libc::dlopen)
    }

    BEFORE_OPENING.get_or_init(|| before_opening);
    let (backends, own) = (rebind::backends_libraries(), Image::own().dynamic);
    Image::select(|image| {
        let is_programs = image.dynamic != own && !backends.contains(&image.dynamic);
        (is_programs && image.tables().imports().any(|symbol| symbol.is(b"dlopen"))).then(|| {
            // A library that cannot be watched is no reason to stop.
            drop(image.redirect(c"dlopen", dlopen as *const ()));
        })
    });
}
