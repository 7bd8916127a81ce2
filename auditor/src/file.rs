//! A library that is looked at without being loaded.

use crate::system::{self, Descriptor};
use anympi_linkage::image::segments_of;
use anympi_linkage::{Family, Image};
use core::ffi::CStr;

pub struct File(*const [u8]);

impl File {
    /// `None` for what the loader would pass over or refuse.
    pub fn open(path: &CStr) -> Option<Self> {
        const MACHINE_AT: usize = core::mem::offset_of!(libc::Elf64_Ehdr, e_machine);
        let file = Self(Descriptor::open(path, libc::O_RDONLY)?.map()?);
        let machine = file.image().and(file.bytes().get(MACHINE_AT..))?;
        machine.starts_with(&crate::arch::ELF_MACHINE.to_ne_bytes()).then_some(file)
    }

    fn bytes(&self) -> &[u8] {
        // SAFETY: it is mapped until `self` is dropped.
        unsafe { &*self.0 }
    }

    fn image(&self) -> Option<Image<'_>> {
        // SAFETY: these are files that the process was about to load.
        unsafe { Image::of_file(self.bytes()) }
    }

    pub fn exports(&self, name: &[u8]) -> bool {
        self.image().is_some_and(|image| image.export(name).is_some())
    }

    /// Of a front or of a real MPI.
    pub fn family(&self) -> Option<Family> {
        let exports = |name: &str| self.exports(name.as_bytes());
        Family::of_front(exports).or_else(|| Family::of_real_mpi(exports))
    }

    /// With the most that aligning it can add.
    pub fn tls_bytes(&self) -> usize {
        let mut segments = segments_of(self.bytes()).into_iter().flatten();
        segments.find(|it| it.p_type == libc::PT_TLS).map_or(0, |it| it.p_memsz + it.p_align)
            as usize
    }
}

impl Drop for File {
    fn drop(&mut self) {
        // SAFETY: nothing borrowed from it is left.
        unsafe { system::unmap(self.0.cast(), self.0.len()) };
    }
}
