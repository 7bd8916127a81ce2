//! The application binary interface.

use crate::objects::datatypes::{OPTIONAL, is_absent, name_of, size_of_type};
use crate::objects::infos;
use crate::prelude::*;

pub use crate::objects::integers::{fromint, toint};

pub fn abi_get_version(front: &'static Front, major: &mut c_int, minor: &mut c_int) -> Result {
    (*major, *minor) =
        if front.abi.is_standard { (MPI_ABI_VERSION, MPI_ABI_SUBVERSION) } else { (-1, -1) };
    Ok(())
}

pub fn abi_get_info(new: &mut Info) -> Result {
    let sizes = [("aint", size_of::<Aint>()), ("count", size_of::<Count>()), ("offset", 8)];
    *new =
        infos::from_texts(sizes.map(|(name, size)| (format!("mpi_{name}_size"), size.to_string())));
    Ok(())
}

/// Agrees with `MPI_Type_size`, since both go by the same table.
pub fn abi_get_fortran_info(new: &mut Info) -> Result {
    if !has_started() {
        *new = MPI_INFO_NULL;
        return Ok(());
    }
    let key = |datatype, what| format!("{}_{what}", name_of(datatype).to_lowercase());
    let mut entries = Vec::new();
    for datatype in [MPI_LOGICAL, MPI_INTEGER, MPI_REAL, MPI_DOUBLE_PRECISION] {
        entries.push((key(datatype, "size"), size_of_type(datatype)?.to_string()));
    }
    entries.extend(OPTIONAL.map(|one| (key(one, "supported"), (!is_absent(one)).to_string())));
    *new = infos::from_texts(entries);
    Ok(())
}

/// gfortran's true is 1 and its false 0, in a little-endian integer of any size.
pub unsafe fn abi_get_fortran_booleans(
    size: c_int,
    truth: *mut c_void,
    falsity: *mut c_void,
    is_set: &mut c_int,
) -> Result {
    if ![1, 2, 4, 8, 16].contains(&size) {
        return Err(Error::new(MPI_ERR_ARG, format!("no logical has {size} bytes")));
    }
    for (place, value) in [(truth, 1u128), (falsity, 0)] {
        Outputs::new(place.cast::<u8>(), size, "a logical")?.write(0, value.to_le_bytes());
    }
    *is_set = 1;
    Ok(())
}

fn fixed() -> Result {
    Err(Error::new(MPI_ERR_ABI, "Fortran's types are set already, as gfortran has them"))
}

pub fn abi_set_fortran_booleans(_: c_int, _: *mut c_void, _: *mut c_void) -> Result {
    fixed()
}

pub fn abi_set_fortran_info(_: Info) -> Result {
    fixed()
}
