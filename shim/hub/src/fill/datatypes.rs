//! Queries about datatypes.

use crate::argument::output;
use crate::datatypes::size_of_type;
use crate::prelude::*;

pub unsafe fn get_count_c(status: &Status, datatype: Datatype, count: &mut Count) -> Result {
    let (bytes, size) = (status.extent.bytes(), size_of_type(datatype)?);
    *count = match bytes.checked_rem(size) {
        _ if bytes == 0 => 0,
        Some(0) => bytes / size,
        _ => MPI_UNDEFINED.into(),
    };
    Ok(())
}

pub fn type_get_envelope_c(
    datatype: Datatype,
    integers: &mut Count,
    addresses: &mut Count,
    counts: &mut Count,
    datatypes: &mut Count,
    combiner: &mut Combiner,
) -> Result {
    let (mut i, mut a, mut d) = (0, 0, 0);
    *combiner = output(|found| BACKEND.type_get_envelope(datatype, &mut i, &mut a, &mut d, found))?;
    [*integers, *addresses, *counts, *datatypes] = [i, a, 0, d].map(Count::from);
    Ok(())
}

/// The hub asks for no more than the envelope has, which fits an `int` on such a backend.
pub unsafe fn type_get_contents_c(
    datatype: Datatype,
    i: Count,
    a: Count,
    _: Count,
    d: Count,
    integers: &mut [c_int],
    addresses: &mut [Aint],
    _: &mut [Count],
    datatypes: &mut [Datatype],
) -> Result {
    let [i, a, d] = [i, a, d].map(|size| size as c_int);
    let (integers, addresses) = (integers.as_mut_ptr(), addresses.as_mut_ptr());
    BACKEND.type_get_contents(datatype, i, a, d, integers, addresses, datatypes.as_mut_ptr())
}

/// The standard lets a library have no pair types but the named ones.
pub fn type_get_value_index(value: Datatype, index: Datatype, pair: &mut Datatype) -> Result {
    *pair = match (value, index) {
        (MPI_DATATYPE_NULL, _) | (_, MPI_DATATYPE_NULL) => {
            return Err(Error::new(MPI_ERR_TYPE, "a datatype is null"));
        }
        (MPI_FLOAT, MPI_INT) => MPI_FLOAT_INT,
        (MPI_DOUBLE, MPI_INT) => MPI_DOUBLE_INT,
        (MPI_LONG_DOUBLE, MPI_INT) => MPI_LONG_DOUBLE_INT,
        (MPI_SHORT, MPI_INT) => MPI_SHORT_INT,
        (MPI_INT, MPI_INT) => MPI_2INT,
        (MPI_LONG, MPI_INT) => MPI_LONG_INT,
        (MPI_INTEGER, MPI_INTEGER) => MPI_2INTEGER,
        (MPI_REAL, MPI_REAL) => MPI_2REAL,
        (MPI_DOUBLE_PRECISION, MPI_DOUBLE_PRECISION) => MPI_2DOUBLE_PRECISION,
        _ => MPI_DATATYPE_NULL,
    };
    Ok(())
}
