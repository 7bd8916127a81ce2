//! The loader's records of what it has loaded.

use anympi_linkage::Image;
use anympi_linkage::image::DynamicEntry;
use core::ffi::{CStr, c_char};
use core::sync::atomic::{AtomicPtr, AtomicUsize, Ordering::Relaxed};

/// The start of glibc's `struct link_map`. The first five members are public.
#[repr(C)]
pub struct LinkMap {
    base: usize,
    name: *const c_char,
    dynamic: *const DynamicEntry,
    next: AtomicPtr<LinkMap>,
    _previous: AtomicUsize,
    real: *const LinkMap,
    _namespace: usize,
    names: *const Name,
}

/// `struct libname_list`.
#[repr(C)]
struct Name {
    text: *mut c_char,
    next: *const Name,
}

/// A word that the loader keeps for us with each library. It starts as the address of the link map.
#[repr(transparent)]
pub struct Cookie(AtomicUsize);

static PROGRAM: AtomicPtr<LinkMap> = AtomicPtr::new(core::ptr::null_mut());

/// The program is the first that the loader tells us of.
pub fn note(map: &'static LinkMap) {
    if PROGRAM.load(Relaxed).is_null() {
        PROGRAM.store(core::ptr::from_ref(map).cast_mut(), Relaxed);
    }
}

/// The program, and then its libraries in the order of their loading.
pub fn loaded() -> impl Iterator<Item = Image<'static>> {
    // SAFETY: these are the loader's links, which it changes in an order that lets debuggers follow them.
    let follow = |link: &AtomicPtr<LinkMap>| unsafe { link.load(Relaxed).as_ref() };
    core::iter::successors(follow(&PROGRAM), move |map| follow(&map.next))
        .filter_map(LinkMap::image)
}

impl LinkMap {
    /// The program's own is empty.
    pub fn name(&self) -> &CStr {
        // SAFETY: the loader keeps the name as long as the map.
        unsafe { self.name.as_ref().map_or(c"", |start| CStr::from_ptr(start)) }
    }

    pub fn image(&self) -> Option<Image<'_>> {
        // SAFETY: the library is mapped.
        (!self.dynamic.is_null()).then(|| unsafe { Image::loaded(self.base, self.dynamic) })
    }

    /// The loader files a new library under the name that was asked for, after that of our answer, and
    /// would give it to whoever asks for that name next. No interface undoes this.
    pub fn forget_asked_name(&self) {
        // SAFETY: these members have not moved since glibc 2.4, and the first test would notice if they
        // had. The second name is a copy of the loader's own.
        unsafe {
            if core::ptr::eq(self.real, self)
                && let Some(asked) = (*self.names).next.as_ref()
            {
                *asked.text = b'/' as c_char;
            }
        }
    }
}

impl Cookie {
    /// The library is the backend, was loaded for it, or is a front.
    pub const BACKEND: usize = 1;
    /// `slow_calls` has dealt with it.
    pub const MENDED: usize = 2;
    /// It was preloaded, or loaded for a library that was.
    pub const PRELOADED: usize = 4;

    pub fn map(&self) -> &LinkMap {
        // SAFETY: a link map is aligned to a word, so the flags are all that was added.
        unsafe {
            &*((self.0.load(Relaxed) & !(Self::BACKEND | Self::MENDED | Self::PRELOADED))
                as *const LinkMap)
        }
    }

    pub fn has(&self, flag: usize) -> bool {
        self.0.load(Relaxed) & flag != 0
    }

    pub fn set(&self, flag: usize) {
        self.0.fetch_or(flag, Relaxed);
    }
}
