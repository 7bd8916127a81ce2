//! Before glibc 2.35, any auditor makes every call through a PLT take the loader's profiling path, at ten
//! times the cost. This gives each library the binding that it would have had without us.

use crate::link_map::Cookie;
use crate::{arch, system};
use anympi_linkage::Image;
use anympi_linkage::image::tag;
use core::ffi::c_uint;
use core::sync::atomic::{AtomicBool, Ordering::Relaxed};

const DF_BIND_NOW: usize = 8;
const DF_1_NOW: usize = 1;
/// `LA_FLG_BINDTO | LA_FLG_BINDFROM`
const TELL_OF_BINDINGS: c_uint = 3;

static IS_SLOW: AtomicBool = AtomicBool::new(false);

/// The interface got its second version along with the remedy, also where that was backported.
pub fn note_version(loaders: c_uint) {
    IS_SLOW.store(loaders < 2 && arch::lazy_binder() != 0, Relaxed);
}

fn binds_now(image: &Image) -> bool {
    let has = |tag, flag| image.value(tag).is_some_and(|flags| flags & flag != 0);
    image.value(tag::BIND_NOW).is_some()
        || has(tag::FLAGS, DF_BIND_NOW)
        || has(tag::FLAGS_1, DF_1_NOW)
}

/// Runs before `image` is relocated, and gives the result of `la_objopen`.
pub fn prepare(image: &Image) -> c_uint {
    if !IS_SLOW.load(Relaxed) {
        return 0;
    }
    if binds_now(image) {
        bind_calls_with_data(image);
    }
    TELL_OF_BINDINGS
}

/// Such a loader ignores `-z now`, but binds at once whatever is in the table of data relocations. The
/// table of calls follows that one.
fn bind_calls_with_data(image: &Image) -> Option<()> {
    let [data, calls] = [tag::RELASZ, tag::PLTRELSZ].map(|tag| image.entries(tag).next());
    let (data, calls) = (&raw const data?.value, &raw const calls?.value);
    // SAFETY: the two tables still cover the same relocations.
    unsafe {
        if image.address::<u8>(tag::RELA)?.add(*data) == image.address(tag::JMPREL)? {
            system::overwrite(data, *data + *calls);
            system::overwrite(calls, 0);
        }
    }
    Some(())
}

/// Runs at a library's first lazy call, and sends the later ones to the loader's usual function, which
/// binds them for good. The GOT of a library that binds at once is read-only by now.
pub fn mend(caller: &Cookie) -> Option<()> {
    if caller.has(Cookie::MENDED) {
        return None;
    }
    let image = caller.map().image().filter(|image| !binds_now(image))?;
    image.value(tag::JMPREL)?;
    // SAFETY: the third word of the table is the loader's function, and 0 until that is in use.
    unsafe {
        let binder = image.address::<usize>(tag::PLTGOT)?.add(2);
        if binder.read_volatile() != 0 {
            system::overwrite(binder, arch::lazy_binder());
            caller.set(Cookie::MENDED);
        }
    }
    Some(())
}
