//! What the program asked for, kept beside each datatype that the backend may have been asked for
//! differently. Decoding answers from here, and so shows no trace of that.

use super::{Recipe, extent_of, size_of_type};
use crate::objects::references::Held;
use crate::prelude::*;
use std::sync::Arc;

/// What a type passes on to the bounds of those that are made from it.
#[derive(Clone, Copy)]
pub struct Traits {
    pub alignment: Count,
    /// Whether its bounds were set explicitly.
    pub is_marked: bool,
}

pub struct Record {
    pub recipe: Recipe,
    traits: Traits,
    _members: Held,
}

static RECORDS: Lock<Map<Datatype, Arc<Record>>> = Lock::new(map());

/// False as long as no datatype has had a record.
#[inline]
pub fn are_kept() -> bool {
    Demand::References.is_made()
}

pub fn of(datatype: Datatype) -> Option<Arc<Record>> {
    (!datatype.is_predefined() && are_kept()).then(|| RECORDS.lock().get(&datatype).cloned())?
}

pub fn insert(datatype: Datatype, recipe: Recipe, traits: Traits) {
    Demand::References.make();
    let mut members = Held::default();
    recipe.members.iter().for_each(|&member| members.hold(member));
    let record = Arc::new(Record { recipe, traits, _members: members });
    // Dropping a record frees datatypes, which must not happen under the lock.
    let _stale = RECORDS.lock().insert(datatype, record);
}

pub fn free(datatype: &mut Datatype) -> Result {
    // The record stays for the attribute callbacks. After them another thread may get this handle.
    let (handle, record) = (*datatype, of(*datatype));
    MPI.type_free(datatype)?;
    if let Some(record) = &record {
        let mut records = RECORDS.lock();
        if records.get(&handle).is_some_and(|current| Arc::ptr_eq(current, record)) {
            records.remove(&handle);
        }
    }
    Ok(())
}

/// The alignment of a predefined type, or of one from `MPI_Type_create_f90_*`.
fn basic_traits(datatype: Datatype, is_complex: bool) -> Result<Traits> {
    let is_pair = is_complex || STANDARD.pair_datatypes.contains(&datatype);
    let alignment = if is_pair { extent_of(datatype)? / 2 } else { size_of_type(datatype)? };
    Ok(Traits { alignment: alignment.max(1), is_marked: false })
}

pub(super) fn traits_of(datatype: Datatype) -> Result<Traits> {
    if datatype.is_predefined() {
        return basic_traits(datatype, false);
    }
    if let Some(record) = of(datatype) {
        return Ok(record.traits);
    }
    // The backend has made this type by itself.
    let ([mut i, mut a, mut c, mut d], mut combiner) = ([0; 4], MPI_COMBINER_NAMED);
    MPI.type_get_envelope_c(datatype, &mut i, &mut a, &mut c, &mut d, &mut combiner)?;
    if is_basic(combiner) {
        return basic_traits(datatype, combiner == MPI_COMBINER_F90_COMPLEX);
    }
    let (mut integers, mut addresses) = (vec![0; i as usize], vec![0; a as usize]);
    let (mut counts, mut members) = (vec![0; c as usize], vec![MPI_DATATYPE_NULL; d as usize]);
    // SAFETY: the arrays have the sizes that the envelope gives.
    unsafe {
        let (integers, addresses) = (integers.as_mut_ptr(), addresses.as_mut_ptr());
        let (counts, members) = (counts.as_mut_ptr(), members.as_mut_ptr());
        MPI.type_get_contents_c(datatype, i, a, c, d, integers, addresses, counts, members)?;
    }
    let is_marked =
        [MPI_COMBINER_RESIZED, MPI_COMBINER_SUBARRAY, MPI_COMBINER_DARRAY].contains(&combiner);
    let mut traits = Traits { alignment: 1, is_marked };
    for mut member in members {
        let inherited = traits_of(member)?;
        traits.alignment = traits.alignment.max(inherited.alignment);
        traits.is_marked |= inherited.is_marked;
        MPI.type_get_envelope_c(member, &mut i, &mut a, &mut c, &mut d, &mut combiner)?;
        if !is_basic(combiner) {
            MPI.type_free(&mut member)?;
        }
    }
    Ok(traits)
}

/// Whether types of this combiner count as predefined.
fn is_basic(combiner: Combiner) -> bool {
    let fortran = [MPI_COMBINER_F90_REAL, MPI_COMBINER_F90_COMPLEX, MPI_COMBINER_F90_INTEGER];
    fortran.contains(&combiner)
        || [MPI_COMBINER_NAMED, MPI_COMBINER_VALUE_INDEX].contains(&combiner)
}
