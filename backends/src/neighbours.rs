//! Other MPI libraries that are in the process already.

use crate::rebind::{Handle, Image};
use crate::{Error, Family};
use std::ffi::{CStr, CString, c_char};

/// The ABI of a library that defines `PMPI_Init` itself. Profiling tools only import that.
fn abi_of(file: &CStr) -> Option<String> {
    let ask = |library: Handle| {
        let symbol = |name: &CStr| library.symbol(name).map(|address| address.as_ptr());
        if Image::containing(symbol(c"PMPI_Init")?.addr())?.file() != file {
            return None;
        }
        if let Some(mark) = symbol(&CString::new(crate::elf::FRONT_MARK).ok()?) {
            // SAFETY: every front defines its mark as this function, which gives a static string.
            return Some(unsafe {
                let family: extern "C" fn() -> *const c_char = std::mem::transmute(mark);
                CStr::from_ptr(family()).to_string_lossy().into()
            });
        }
        let has = |name: &str| CString::new(name).is_ok_and(|name| symbol(&name).is_some());
        Family::by_exports(has).map(|family| family.name().into())
    };
    Handle::ask(file, ask).flatten()
}

/// All MPI libraries use the same names, so one part of such a program would get the other's ABI.
pub fn refuse_other_abis(ours: Family) -> Result<(), Error> {
    let own = Image::own().dynamic;
    let suspects = Image::select(|image| {
        let names_mpi = || memchr::memmem::find(image.strings(), b"PMPI_Init\0").is_some();
        let is_other_library = image.dynamic != own && !image.file().is_empty();
        (is_other_library && names_mpi()).then(|| image.file().to_owned())
    });
    for file in suspects {
        if let Some(theirs) = abi_of(&file).filter(|theirs| theirs != ours.name()) {
            let path = file.to_string_lossy().into_owned().into();
            return Err(Error::TwoAbis { ours: ours.name(), theirs, path });
        }
    }
    Ok(())
}
