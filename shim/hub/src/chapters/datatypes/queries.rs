//! Asking about datatypes, and freeing them.

use crate::dispatch::arguments::narrow;
use crate::objects::datatypes::{is_absent, records, size_of_type};
use crate::objects::references;
use crate::prelude::*;

pub fn type_free(datatype: &mut Datatype) -> Result {
    references::release(datatype, records::free)
}

pub fn type_size<C: Number>(datatype: Datatype, size: &mut C) -> Result {
    *size = C::or_undefined(match datatype {
        MPI_LB | MPI_UB => 0,
        _ if is_absent(datatype) => MPI_UNDEFINED.into(),
        _ => size_of_type(datatype)?,
    });
    Ok(())
}

/// How many integers, addresses, large counts and datatypes decoding gives, and the combiner.
fn envelope(datatype: Datatype) -> Result<([Count; 4], Combiner)> {
    let ([mut i, mut a, mut c, mut d], mut combiner) = ([0; 4], MPI_COMBINER_NAMED);
    if let Some(record) = records::of(datatype) {
        let (integers, addresses, counts) = record.recipe.contents();
        let sizes = [integers.len(), addresses.len(), counts.len(), record.recipe.members.len()];
        return Ok((sizes.map(|size| size as Count), record.recipe.combiner));
    }
    if !is_absent(datatype) {
        MPI.type_get_envelope_c(datatype, &mut i, &mut a, &mut c, &mut d, &mut combiner)?;
    }
    Ok(([i, a, c, d], combiner))
}

fn needs_large_form() -> Error {
    Error::new(MPI_ERR_TYPE, "a large-count constructor made the type, so use the _c form")
}

pub fn type_get_envelope_c(
    datatype: Datatype,
    integers: &mut Count,
    addresses: &mut Count,
    counts: &mut Count,
    datatypes: &mut Count,
    combiner: &mut Combiner,
) -> Result {
    ([*integers, *addresses, *counts, *datatypes], *combiner) = envelope(datatype)?;
    Ok(())
}

pub fn type_get_envelope(
    datatype: Datatype,
    integers: &mut c_int,
    addresses: &mut c_int,
    datatypes: &mut c_int,
    combiner: &mut Combiner,
) -> Result {
    let ([i, a, 0, d], found) = envelope(datatype)? else { return Err(needs_large_form()) };
    let narrowed = |size| narrow(size, "the number of arguments");
    (*integers, *addresses, *datatypes, *combiner) =
        (narrowed(i)?, narrowed(a)?, narrowed(d)?, found);
    Ok(())
}

pub fn type_get_contents(
    front: &'static Front,
    datatype: Datatype,
    _: c_int,
    _: c_int,
    _: c_int,
    integers: Outputs<c_int>,
    addresses: Outputs<Aint>,
    datatypes: Outputs<Datatype>,
) -> Result {
    if envelope(datatype)?.0[2] > 0 {
        return Err(needs_large_form());
    }
    let counts = Outputs { start: null_mut(), length: 0 };
    type_get_contents_c(front, datatype, 0, 0, 0, 0, integers, addresses, counts, datatypes)
}

pub fn type_get_contents_c(
    front: &'static Front,
    datatype: Datatype,
    _: Count,
    _: Count,
    _: Count,
    _: Count,
    integers: Outputs<c_int>,
    addresses: Outputs<Aint>,
    counts: Outputs<Count>,
    datatypes: Outputs<Datatype>,
) -> Result {
    let ([i, a, c, d], combiner) = envelope(datatype)?;
    require(combiner != MPI_COMBINER_NAMED, MPI_ERR_TYPE, "a predefined datatype has no contents")?;
    let lengths = [integers.length, addresses.length, counts.length, datatypes.length];
    let has_room =
        lengths.into_iter().zip([i, a, c, d]).all(|(room, needed)| room as Count >= needed);
    require(has_room, MPI_ERR_ARG, "an array is shorter than the envelope asks")?;

    let (mut found, mut abi) = (vec![0; i as usize], backend().abi());
    if let Some(record) = records::of(datatype) {
        let contents = record.recipe.contents();
        addresses.write(0, contents.1.iter().map(|&address| address as Aint));
        counts.write(0, contents.2.iter().copied());
        datatypes.write(0, record.recipe.members.iter().copied());
        record.recipe.members.iter().copied().for_each(references::retain);
        (found, abi) = (contents.0, &STANDARD);
    } else {
        let (integers, addresses) = (found.as_mut_ptr(), addresses.start);
        // SAFETY: the arrays have these sizes.
        unsafe {
            MPI.type_get_contents_c(
                datatype,
                i,
                a,
                c,
                d,
                integers,
                addresses,
                counts.start,
                datatypes.start,
            )?
        };
    }
    present_constants(front, combiner, &mut found, abi);
    integers.write(0, found);
    Ok(())
}

/// Turns the constants that hide among the integers from those of `abi` into the front's.
fn present_constants(
    front: &'static Front,
    combiner: Combiner,
    integers: &mut [c_int],
    abi: &Description,
) {
    let dimensions = match combiner {
        MPI_COMBINER_SUBARRAY => 0,
        MPI_COMBINER_DARRAY => integers[2] as usize,
        _ => return,
    };
    // Both forms end with the distributions, their arguments, the grid and the order.
    let kinds = [Some(ConstantKind::Distribution), Some(ConstantKind::DistributionArgument), None];
    let kinds = kinds.into_iter().flat_map(|kind| std::iter::repeat_n(kind, dimensions));
    let first = integers.len() - 1 - 3 * dimensions;
    for (word, kind) in integers[first..].iter_mut().zip(kinds.chain([Some(ConstantKind::Order)])) {
        if let Some(kind) = kind {
            *word = front.abi.encode(kind, abi.decode(kind, *word));
        }
    }
}

pub fn aint_add(base: Aint, displacement: Aint) -> Aint {
    base.wrapping_add(displacement)
}

pub fn aint_diff(minuend: Aint, subtrahend: Aint) -> Aint {
    minuend.wrapping_sub(subtrahend)
}

pub fn fill_in_type_get_envelope_c(
    datatype: Datatype,
    integers: &mut Count,
    addresses: &mut Count,
    counts: &mut Count,
    datatypes: &mut Count,
    combiner: &mut Combiner,
) -> Result {
    let (mut i, mut a, mut d) = (0, 0, 0);
    *combiner = output(|found| MPI.type_get_envelope(datatype, &mut i, &mut a, &mut d, found))?;
    [*integers, *addresses, *counts, *datatypes] = [i, a, 0, d].map(Count::from);
    Ok(())
}

/// The hub asks for no more than the envelope has, which fits an `int` on such a backend.
pub unsafe fn fill_in_type_get_contents_c(
    datatype: Datatype,
    i: Count,
    a: Count,
    _: Count,
    d: Count,
    integers: Outputs<c_int>,
    addresses: Outputs<Aint>,
    _: Outputs<Count>,
    datatypes: Outputs<Datatype>,
) -> Result {
    let [i, a, d] = [i, a, d].map(|size| size as c_int);
    MPI.type_get_contents(datatype, i, a, d, integers.start, addresses.start, datatypes.start)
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
