//! The loaded backend.

use crate::elf::Elf;
use crate::rebind::{self, Handle, Image, open};
use crate::search::Choice;
use crate::{Error, Family, Problem, Quirks, Vendor, preload, settings, tools};
use anympi_linkage::protocol::{BACKEND_VARIABLE, COMPANION_MARK};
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
    handle: Handle,
}

/// Opens the backend with what it needs first.
fn open_with_preloads(choice: &Choice, file: &Elf) -> Result<(Vec<Handle>, Handle), Error> {
    let preloaded = preload::before(&choice.path, file)?;
    let backend = open(&choice.path, libc::RTLD_LOCAL);
    Ok((preloaded, backend.map_err(|reason| choice.unusable(Problem::Refused(reason)))?))
}

/// Gives the preloaded tools their backend as the process starts. A front does the rest, and gets the
/// dynamic sections of all that is no part of the program.
pub fn open_for_tools() -> Result<Vec<usize>, Error> {
    let path = settings::value(BACKEND_VARIABLE).unwrap_or_default();
    let path = std::path::absolute(&path).unwrap_or(path.into());
    let choice = Choice { path, reason: "a preloaded tool is built for it".into() };
    let (before, tools) = (rebind::loaded(), tools::set_aside());
    let (_, backend) = open_with_preloads(&choice, &choice.inspect()?)?;
    let mut opened = rebind::loaded();
    opened.retain(|it| !before.contains(it));
    // A part of the program that comes later must still get a front.
    let is_new = |image: &Image| opened.contains(&image.dynamic);
    let is_mpi = |image: &Image| is_new(image) && image.function(c"MPI_Init").is_some();
    let libraries = Image::select(|image| Some(image).filter(is_mpi));
    opened.extend(tools.iter().map(|tool| tool.dynamic));
    let bound = libraries.iter().try_for_each(Image::drop_soname).and(tools::bind(tools, backend));
    bound.map(|()| opened).map_err(|error| choice.unusable(Problem::Rebind(error)))
}

impl Library {
    /// Loads the backend so that it never sees the front's symbols.
    pub fn load(choice: &Choice) -> Result<Self, Error> {
        let file = choice.inspect()?;
        let soname = file.soname().unwrap_or_default().to_owned();
        // A later part of the program that asks for this soname gets the first library that has it.
        let companion = Image::own().path().with_file_name(&soname);
        if Elf::open(&companion).is_ok_and(|file| file.has_export(COMPANION_MARK)) {
            open(&companion, libc::RTLD_LOCAL)
                .map_err(|it| choice.unusable(Problem::Refused(it)))?;
        }
        let (before, of_tools) = (rebind::loaded(), rebind::backends_libraries());
        let (preloaded, backend) = open_with_preloads(choice, &file)?;
        drop(file);
        if !of_tools.is_empty() && !of_tools.contains(&backend.dynamic()) {
            return Err(choice.unusable(Problem::NotOfTools));
        }
        let unbound = |error| choice.unusable(Problem::Rebind(error));
        rebind::isolate(backend, soname, &preloaded, before).map_err(unbound)?;
        let library = Self::identify(&choice.path, backend).map_err(|it| choice.unusable(it))?;

        let (before, mut all_tools) = (rebind::loaded(), tools::set_aside());
        for tool in preload::tools(library.family)? {
            let mut parts = rebind::new_libraries(tool, &before);
            parts.iter().for_each(|part| rebind::note_as_backends(part.dynamic));
            // A tool may have brought another copy of its MPI along, which is never called.
            parts.retain(|part| Family::of_real_mpi(|name| part.tables().exports(name)).is_none());
            parts.retain(|part| all_tools.iter().all(|known| known.dynamic != part.dynamic));
            tools::mend_lookups(tool, &parts, backend).map_err(unbound)?;
            all_tools.extend(parts);
        }
        tools::bind(all_tools, backend).map_err(unbound)?;
        Ok(library)
    }

    /// A function of a backend whose constructors are running, and call it by name.
    pub fn symbol_while_loading(choice: &Choice, name: &CStr) -> Option<NonNull<c_void>> {
        open(&choice.path, libc::RTLD_NOLOAD).ok()?.symbol(name)
    }

    fn identify(path: &Path, handle: Handle) -> Result<Self, Problem> {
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

    pub fn has_pmix(&self) -> bool {
        self.symbol(c"PMIx_Init").is_some()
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

fn abi_version(handle: Handle) -> Option<c_int> {
    type Query = unsafe extern "C" fn(*mut c_int, *mut c_int) -> c_int;
    let (mut major, mut minor) = (-1, -1);
    // SAFETY: the standard fixes this signature, and allows the call before init.
    let code = unsafe {
        let query: Query = std::mem::transmute(handle.symbol(c"MPI_Abi_get_version")?);
        query(&mut major, &mut minor)
    };
    (code == 0).then_some(major)
}

fn library_version(handle: Handle) -> Option<String> {
    type Query = unsafe extern "C" fn(*mut c_char, *mut c_int) -> c_int;
    let (mut text, mut length) = ([0u8; 8192 + 1], 0);
    // SAFETY: as in `abi_version`; no ABI allows a longer string.
    unsafe {
        let query: Query = std::mem::transmute(handle.symbol(c"MPI_Get_library_version")?);
        query(text.as_mut_ptr().cast(), &mut length);
    }
    Some(CStr::from_bytes_until_nul(&text).ok()?.to_string_lossy().into_owned())
}
