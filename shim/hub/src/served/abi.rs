//! What the library says of itself.

use crate::argument::reference_mut;
use crate::crossing::write_text;
use crate::datatypes::{OPTIONAL, is_absent, name_of, size_of_type};
use crate::own::info;
use crate::prelude::*;
use crate::start::manner;
use anympi_backends::Family;

pub fn get_version(version: &mut c_int, subversion: &mut c_int) -> Result {
    [*version, *subversion] = manner().version;
    Ok(())
}

pub unsafe fn get_library_version(version: *mut c_char, length: &mut c_int) -> Result {
    let text = (manner().library_version)(library());
    let room = front().description().limits.max_library_version_string;
    *length = write_text(text.as_bytes(), reference_mut(version, "version")?, room);
    Ok(())
}

pub fn abi_get_version(major: &mut c_int, minor: &mut c_int) -> Result {
    let is_standard = manner().family == Family::Standard;
    (*major, *minor) = if is_standard { (MPI_ABI_VERSION, MPI_ABI_SUBVERSION) } else { (-1, -1) };
    Ok(())
}

pub fn abi_get_info(new: &mut Info) -> Result {
    let sizes = [("aint", size_of::<Aint>()), ("count", size_of::<Count>()), ("offset", 8)];
    *new =
        info::from_texts(sizes.map(|(name, size)| (format!("mpi_{name}_size"), size.to_string())));
    Ok(())
}

/// Agrees with `MPI_Type_size`, since both go by the same table.
pub fn abi_get_fortran_info(new: &mut Info) -> Result {
    if !super::lifecycle::has_started() {
        *new = MPI_INFO_NULL;
        return Ok(());
    }
    let key = |datatype, what| format!("{}_{what}", name_of(datatype).to_lowercase());
    let mut entries = Vec::new();
    for datatype in [MPI_LOGICAL, MPI_INTEGER, MPI_REAL, MPI_DOUBLE_PRECISION] {
        entries.push((key(datatype, "size"), size_of_type(datatype)?.to_string()));
    }
    entries.extend(OPTIONAL.map(|one| (key(one, "supported"), (!is_absent(one)).to_string())));
    *new = info::from_texts(entries);
    Ok(())
}

pub fn aint_add(base: Aint, displacement: Aint) -> Aint {
    base.wrapping_add(displacement)
}

pub fn aint_diff(minuend: Aint, subtrahend: Aint) -> Aint {
    minuend.wrapping_sub(subtrahend)
}
