//! Asking about datatypes, and freeing them.

use crate::datatypes::{is_absent, records, size_of_type, span_of};
use crate::large::narrow;
use crate::own::pins;
use crate::prelude::*;

pub fn type_free(datatype: &mut Datatype) -> Result {
    pins::release(datatype, records::free)
}

pub fn type_size<C: Number>(datatype: Datatype, size: &mut C) -> Result {
    *size = C::or_undefined(match datatype {
        MPI_LB | MPI_UB => 0,
        _ if is_absent(datatype) => MPI_UNDEFINED.into(),
        _ => size_of_type(datatype)?,
    });
    Ok(())
}

pub fn type_extent(datatype: Datatype, extent: &mut Aint) -> Result {
    BACKEND.type_get_extent(datatype, &mut 0, extent)
}

pub fn type_lb(datatype: Datatype, lower: &mut Aint) -> Result {
    BACKEND.type_get_extent(datatype, lower, &mut 0)
}

pub fn type_ub(datatype: Datatype, upper: &mut Aint) -> Result {
    span_of(datatype).map(|(lower, extent)| *upper = (lower + extent) as Aint)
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
        BACKEND.type_get_envelope_c(datatype, &mut i, &mut a, &mut c, &mut d, &mut combiner)?;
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
    datatype: Datatype,
    _: c_int,
    _: c_int,
    _: c_int,
    integers: &mut [c_int],
    addresses: &mut [Aint],
    datatypes: &mut [Datatype],
) -> Result {
    if envelope(datatype)?.0[2] > 0 {
        return Err(needs_large_form());
    }
    type_get_contents_c(datatype, 0, 0, 0, 0, integers, addresses, &mut [], datatypes)
}

pub fn type_get_contents_c(
    datatype: Datatype,
    _: Count,
    _: Count,
    _: Count,
    _: Count,
    integers: &mut [c_int],
    addresses: &mut [Aint],
    counts: &mut [Count],
    datatypes: &mut [Datatype],
) -> Result {
    fn part<T>(array: &mut [T], needed: Count) -> Result<&mut [T]> {
        let too_short = || Error::new(MPI_ERR_ARG, "an array is shorter than the envelope asks");
        array.get_mut(..needed as usize).ok_or_else(too_short)
    }
    let ([i, a, c, d], combiner) = envelope(datatype)?;
    if combiner == MPI_COMBINER_NAMED {
        return Err(Error::new(MPI_ERR_TYPE, "a predefined datatype has no contents"));
    }
    let (integers, addresses) = (part(integers, i)?, part(addresses, a)?);
    let (counts, datatypes) = (part(counts, c)?, part(datatypes, d)?);

    if let Some(record) = records::of(datatype) {
        let contents = record.recipe.contents();
        integers.copy_from_slice(&contents.0);
        addresses.iter_mut().zip(contents.1).for_each(|(to, &from)| *to = from as Aint);
        counts.copy_from_slice(contents.2);
        datatypes.copy_from_slice(&record.recipe.members);
        datatypes.iter().copied().for_each(pins::retain);
        present_constants(combiner, integers, &STANDARD);
        return Ok(());
    }
    // SAFETY: the arrays have these sizes.
    unsafe {
        let (integers, addresses) = (integers.as_mut_ptr(), addresses.as_mut_ptr());
        let (counts, datatypes) = (counts.as_mut_ptr(), datatypes.as_mut_ptr());
        BACKEND
            .type_get_contents_c(datatype, i, a, c, d, integers, addresses, counts, datatypes)?;
    }
    present_constants(combiner, integers, backend().description());
    Ok(())
}

/// Turns the constants that hide among the integers from those of `abi` into the front's.
fn present_constants(combiner: Combiner, integers: &mut [c_int], abi: &Description) {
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
            *word = front().description().encode(kind, abi.decode(kind, *word));
        }
    }
}
