//! Which predefined datatypes the backend has, and what stands in for those that it lacks.

use super::{name_of, size_of_type};
use crate::dispatch::predefined::{ABSENT, OF_BACKEND as PREDEFINED};
use crate::objects::infos;
use crate::prelude::*;
use std::sync::OnceLock;

/// The datatypes that `MPI_Abi_get_fortran_info` says a library may lack.
pub const OPTIONAL: [Datatype; 19] = [
    MPI_LOGICAL1,
    MPI_LOGICAL2,
    MPI_LOGICAL4,
    MPI_LOGICAL8,
    MPI_LOGICAL16,
    MPI_INTEGER1,
    MPI_INTEGER2,
    MPI_INTEGER4,
    MPI_INTEGER8,
    MPI_INTEGER16,
    MPI_REAL2,
    MPI_REAL4,
    MPI_REAL8,
    MPI_REAL16,
    MPI_COMPLEX4,
    MPI_COMPLEX8,
    MPI_COMPLEX16,
    MPI_COMPLEX32,
    MPI_DOUBLE_COMPLEX,
];

/// C types with the same bytes, as gfortran and g++ lay them out, and at least the same operations.
const EQUIVALENTS: [(Datatype, Datatype); 24] = [
    (MPI_LOGICAL1, MPI_INT8_T),
    (MPI_LOGICAL2, MPI_INT16_T),
    (MPI_LOGICAL4, MPI_INT32_T),
    (MPI_LOGICAL8, MPI_INT64_T),
    (MPI_INTEGER1, MPI_INT8_T),
    (MPI_INTEGER2, MPI_INT16_T),
    (MPI_INTEGER4, MPI_INT32_T),
    (MPI_INTEGER8, MPI_INT64_T),
    (MPI_REAL4, MPI_FLOAT),
    (MPI_REAL8, MPI_DOUBLE),
    (MPI_COMPLEX8, MPI_C_FLOAT_COMPLEX),
    (MPI_COMPLEX16, MPI_C_DOUBLE_COMPLEX),
    (MPI_LOGICAL, MPI_INT32_T),
    (MPI_INTEGER, MPI_INT32_T),
    (MPI_REAL, MPI_FLOAT),
    (MPI_DOUBLE_PRECISION, MPI_DOUBLE),
    (MPI_COMPLEX, MPI_C_FLOAT_COMPLEX),
    (MPI_DOUBLE_COMPLEX, MPI_C_DOUBLE_COMPLEX),
    (MPI_CHARACTER, MPI_CHAR),
    (MPI_2INTEGER, MPI_2INT),
    (MPI_CXX_BOOL, MPI_C_BOOL),
    (MPI_CXX_FLOAT_COMPLEX, MPI_C_FLOAT_COMPLEX),
    (MPI_CXX_DOUBLE_COMPLEX, MPI_C_DOUBLE_COMPLEX),
    (MPI_CXX_LONG_DOUBLE_COMPLEX, MPI_C_LONG_DOUBLE_COMPLEX),
];

static SUBSTITUTED: OnceLock<Vec<Datatype>> = OnceLock::new();

pub fn is_absent(datatype: Datatype) -> bool {
    datatype.is_predefined() && PREDEFINED.word(datatype.0) == ABSENT
}

pub fn is_substituted(datatype: Datatype) -> bool {
    SUBSTITUTED.get().is_some_and(|all| all.contains(&datatype))
}

#[cold]
pub fn absence(datatype: Datatype) -> Error {
    Error::new(MPI_ERR_TYPE, format!("the backend has no {}", name_of(datatype)))
}

/// Asks in an order in which no library aborts or raises an error.
fn is_present(datatype: Datatype, fortran: Info) -> Result<bool> {
    let name = name_of(datatype);
    let key = CString::new(format!("{}_supported", name.to_lowercase())).unwrap_or_default();
    let abi = backend().abi();
    let is_recent = abi.recent_datatypes.contains(&datatype);
    let may_ask = !abi.foreign_datatypes.contains(&datatype)
        && (!is_recent || !has_quirk(Quirk::AbortsOnRecentDatatypes))
        && infos::hint(fortran, &key)?.is_none_or(|said| *said == *c"true");
    if !may_ask || PREDEFINED.word(datatype.0) == 0 {
        return Ok(false);
    }
    let mut known_as = [0; STANDARD.limits.max_object_name];
    // SAFETY: the buffer has the canonical size.
    let known_as = unsafe {
        MPI.type_get_name(datatype, known_as.as_mut_ptr(), &mut 0)?;
        CStr::from_ptr(known_as.as_ptr()).to_bytes()
    };
    // Intel MPI has given the number of MPICH's MPI_LOGICAL1 to a floating-point type.
    let is_other = is_recent && known_as != name.as_bytes();
    Ok(!known_as.is_empty() && !is_other && size_of_type(datatype)? > 0)
}

/// Runs within the backend's first initialisation.
pub unsafe fn probe() -> Result {
    let fortran = match has(Function::AbiGetFortranInfo) {
        true => output(|info| MPI.abi_get_fortran_info(info))?,
        false => MPI_INFO_NULL,
    };
    let datatypes = STANDARD.handles.iter().filter(|named| named.kind == HandleKind::Datatype);
    for datatype in datatypes.map(|named| Datatype(named.canonical)).skip(1) {
        // The hub deals with the two markers itself.
        if [MPI_LB, MPI_UB].contains(&datatype) || !is_present(datatype, fortran)? {
            PREDEFINED.set_word(datatype.0, ABSENT);
        }
    }
    let substitute = |(lacking, equivalent): (Datatype, Datatype)| {
        PREDEFINED.set_word(lacking.0, PREDEFINED.word(equivalent.0));
        lacking
    };
    SUBSTITUTED.get_or_init(|| {
        EQUIVALENTS.into_iter().filter(|it| is_absent(it.0)).map(substitute).collect()
    });
    PREDEFINED.note_absent();
    if fortran.is_emulated() { infos::free(fortran) } else { Ok(()) }
}
