//! Lets a program start that imports a vendor's extension. No front may export one, since bindings that
//! import it weakly would take it for present. So each strong import is made an indirect function of
//! the importer's own, which leads to a definition if there is one, and else to a message.

use crate::arch::{self, THUNKS};
use crate::system::{self, Text};
use crate::{direct, link_map};
use alloc::ffi::CString;
use anympi_linkage::names::EXTENSION_SYMBOLS;
use anympi_linkage::{Family, Image};
use core::ffi::{CStr, c_char, c_uint};
use core::sync::atomic::{AtomicPtr, Ordering};

/// Several times as many as all vendors have. Past that, the loader refuses an import by itself.
const SLOTS: usize = THUNKS / 2;
const LOCAL_INDIRECT_FUNCTION: u8 = 10;
const HIDDEN: u8 = 2;

static NAMES: [AtomicPtr<c_char>; SLOTS] = [const { AtomicPtr::new(core::ptr::null_mut()) }; SLOTS];

fn name_in(slot: usize) -> Option<&'static CStr> {
    // SAFETY: a slot keeps its string for good.
    unsafe { NAMES[slot].load(Ordering::Acquire).as_ref().map(|start| CStr::from_ptr(start)) }
}

fn slot_for(name: &CStr) -> Option<usize> {
    let slot = (0..SLOTS).find(|&slot| name_in(slot).is_none_or(|known| known == name))?;
    if name_in(slot).is_none() {
        NAMES[slot].store(CString::from(name).into_raw(), Ordering::Release);
    }
    Some(slot)
}

/// Runs before `image` is relocated.
pub fn let_go_missing(image: &Image) {
    let functions = image.imports().filter(|it| it.is_function() && !it.is_weak());
    for symbol in functions.filter(|symbol| EXTENSION_SYMBOLS.start(symbol.text)) {
        let Some(slot) = slot_for(symbol.name()) else { continue };
        let own = libc::Elf64_Sym {
            st_info: LOCAL_INDIRECT_FUNCTION,
            st_other: HIDDEN,
            st_shndx: 1,
            st_value: arch::thunk(slot).wrapping_sub(image.base) as u64,
            ..*symbol.entry
        };
        // SAFETY: the loader calls the thunk for the address that the symbol stands for.
        unsafe { system::overwrite(symbol.entry, own) };
    }
}

arch::thunks!(enter);

/// The first half of the thunks are the resolvers, and the second half what they give for a function that
/// nobody has.
extern "C" fn enter(thunk: c_uint) -> usize {
    let slot = thunk as usize % SLOTS;
    let name = name_in(slot).unwrap_or_default().to_bytes();
    if thunk as usize >= SLOTS {
        system::stop(format_args!(
            "the program calls {}, which anympi does not translate. Run it with --direct, on an MPI that \
             has it.",
            Text(name)
        ));
    }
    let defined_in = |image: Image| {
        let symbol = image.export(name).filter(|symbol| symbol.is_function())?;
        // The backend would get the front's handles.
        let is_backend = Family::of_real_mpi(|name| image.exports(name)).is_some();
        (!is_backend || direct::is_on()).then(|| image.base + symbol.entry.st_value as usize)
    };
    link_map::loaded().find_map(defined_in).unwrap_or(arch::thunk(SLOTS + slot))
}
