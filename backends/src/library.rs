//! The loaded backend.

use crate::elf::Elf;
use crate::search::Choice;
use crate::{Error, Family, Problem, Quirks, Vendor, rebind, settings};
use anympi_linkage::protocol::{COMPANION_MARK, REAL};
use libloading::os::unix as dl;
use std::ffi::{CStr, CString, c_char, c_int, c_void};
use std::path::{Path, PathBuf};
use std::ptr::NonNull;

pub struct Library {
    pub path: PathBuf,
    pub family: Family,
    pub vendor: Vendor,
    /// What the library's `MPI_Get_library_version` says.
    pub version: String,
    pub quirks: Quirks,
    handle: rebind::Handle,
}

/// Opens a library for good, or gives the dynamic loader's reason.
fn open(path: &Path, flags: c_int) -> Result<rebind::Handle, String> {
    // SAFETY: running the library's constructors is what the user has asked for.
    let library = unsafe { dl::Library::open(Some(rebind::as_real(path)), flags | dl::RTLD_LAZY) };
    let reason = |error: libloading::Error| {
        std::error::Error::source(&error)
            .map_or(error.to_string(), ToString::to_string)
            .replace(REAL, "")
    };
    Ok(rebind::Handle::new(library.map_err(reason)?.into_raw()))
}

impl Library {
    /// Loads the backend so that it never sees the front's symbols.
    pub fn load(choice: &Choice) -> Result<Self, Error> {
        let soname = choice.inspect()?.soname().unwrap_or_default().to_owned();
        for path in settings::paths("ANYMPI_PRELOAD") {
            rebind::on_backends_behalf(|| open(&path, dl::RTLD_GLOBAL))
                .map_err(|reason| Error::Preload { path, reason })?;
        }
        // A later part of the program that asks for this soname gets the first library that has it.
        let companion = rebind::Image::own().path().with_file_name(&soname);
        if Elf::open(&companion).is_ok_and(|file| file.has_export(COMPANION_MARK)) {
            open(&companion, dl::RTLD_LOCAL).map_err(|it| choice.unusable(Problem::Refused(it)))?;
        }
        let opened = rebind::isolate(soname, || {
            open(&choice.path, dl::RTLD_LOCAL).map_err(Problem::Refused)
        });
        let identified = opened.and_then(|handle| Self::identify(&choice.path, handle));
        identified.map_err(|problem| choice.unusable(problem))
    }

    /// A function of a backend whose constructors are running, and call it by name.
    pub fn symbol_while_loading(choice: &Choice, name: &CStr) -> Option<NonNull<c_void>> {
        open(&choice.path, libc::RTLD_NOLOAD).ok()?.symbol(name)
    }

    fn identify(path: &Path, handle: rebind::Handle) -> Result<Self, Problem> {
        let has = |name: &str| CString::new(name).is_ok_and(|name| handle.symbol(&name).is_some());
        if Family::of_front(has).is_some() {
            return Err(Problem::OwnFront);
        }
        if !has("MPI_Init") {
            return Err(Problem::NotMpi);
        }
        let family = match abi_version(handle) {
            Some(1) => Some(Family::Standard),
            _ => Family::by_exports(has).filter(|family| *family != Family::Standard),
        };
        let family = family.ok_or(Problem::UnknownAbi)?;
        let version = library_version(handle).ok_or(Problem::UnknownAbi)?;
        let vendor = Vendor::in_text(version.as_bytes());
        let release = release_in(&version);
        if (family, vendor) == (Family::Standard, Vendor::Mpich) && release < [5, 0] {
            return Err(Problem::DraftAbi);
        }
        let quirks = Quirks::of(vendor, release, has);
        Ok(Self { path: path.into(), family, vendor, version, quirks, handle })
    }

    pub fn symbol(&self, name: &CStr) -> Option<NonNull<c_void>> {
        self.handle.symbol(name)
    }

    /// The vendor's own version number, such as `4.1.4`.
    pub fn release_text(&self) -> &str {
        release_text_in(&self.version)
    }

    /// Such as `Open MPI 4.1.4`.
    pub fn title(&self) -> String {
        format!("{} {}", self.vendor.title(), self.release_text())
    }
}

impl std::fmt::Display for Library {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(formatter, "{} ({})", self.title(), self.path.display())
    }
}

fn release_text_in(version: &str) -> &str {
    let mut words = version.split(|c: char| !c.is_ascii_digit() && c != '.');
    words.find(|word| word.contains('.') && word.len() > 2).unwrap_or_default()
}

/// The first two parts of the vendor's version number.
pub fn release_in(version: &str) -> [u32; 2] {
    let mut parts = release_text_in(version).split('.').map(|part| part.parse().unwrap_or(0));
    [parts.next().unwrap_or(0), parts.next().unwrap_or(0)]
}

fn abi_version(handle: rebind::Handle) -> Option<c_int> {
    type Query = unsafe extern "C" fn(*mut c_int, *mut c_int) -> c_int;
    let (mut major, mut minor) = (-1, -1);
    // SAFETY: the standard fixes this signature, and allows the call before init.
    let code = unsafe {
        let query: Query = std::mem::transmute(handle.symbol(c"MPI_Abi_get_version")?);
        query(&mut major, &mut minor)
    };
    (code == 0).then_some(major)
}

fn library_version(handle: rebind::Handle) -> Option<String> {
    type Query = unsafe extern "C" fn(*mut c_char, *mut c_int) -> c_int;
    let (mut text, mut length) = ([0u8; 8192 + 1], 0);
    // SAFETY: as in `abi_version`; no ABI allows a longer string.
    unsafe {
        let query: Query = std::mem::transmute(handle.symbol(c"MPI_Get_library_version")?);
        query(text.as_mut_ptr().cast(), &mut length);
    }
    Some(CStr::from_bytes_until_nul(&text).ok()?.to_string_lossy().into_owned())
}
