//! What the program asked for, kept beside each datatype that the backend may have been asked for
//! differently. Decoding answers from here, and so shows no trace of that.

use super::bounds::{self, Traits};
use super::composite::{self, Temporary};
use super::recipe::Recipe;
use crate::own::pins::Held;
use crate::prelude::*;
use crate::shared::{Map, map};
use std::sync::Arc;

pub struct Record {
    pub recipe: Recipe,
    traits: Traits,
    _members: Held,
}

static RECORDS: Shared<Map<Datatype, Arc<Record>>> = Shared::new(map());

pub fn of(datatype: Datatype) -> Option<Arc<Record>> {
    RECORDS.lock().get(&datatype).cloned()
}

pub fn construct(recipe: Recipe, new: &mut Datatype) -> Result {
    let has_markers = recipe.combiner == MPI_COMBINER_STRUCT
        && recipe.members.iter().any(|member| [MPI_LB, MPI_UB].contains(member));
    let agrees = bounds::backend_agrees()?;
    let (made, is_trusted) = match (!has_markers).then(|| recipe.make()).flatten() {
        Some(made) => (Temporary(made?), agrees),
        None => (composite::make(&recipe)?, false),
    };
    if is_trusted && has(Function::TypeContiguousC) {
        *new = made.keep();
        return Ok(());
    }
    let wanted = bounds::of(&recipe)?;
    *new = if is_trusted { made } else { made.spanning((wanted.lower, wanted.extent))? }.keep();
    let mut members = Held::default();
    recipe.members.iter().for_each(|&member| members.hold(member));
    let record = Arc::new(Record { recipe, traits: wanted.traits, _members: members });
    // Dropping a record frees datatypes, which must not happen under the lock.
    let _stale = RECORDS.lock().insert(*new, record);
    Ok(())
}

pub fn free(datatype: &mut Datatype) -> Result {
    // The record stays for the attribute callbacks. After them another thread may get this handle.
    let (handle, record) = (*datatype, of(*datatype));
    BACKEND.type_free(datatype)?;
    if let Some(record) = &record {
        let mut records = RECORDS.lock();
        if records.get(&handle).is_some_and(|current| Arc::ptr_eq(current, record)) {
            records.remove(&handle);
        }
    }
    Ok(())
}

pub(super) fn traits_of(datatype: Datatype) -> Result<Traits> {
    if datatype.is_predefined() {
        return bounds::basic_traits(datatype, false);
    }
    if let Some(record) = of(datatype) {
        return Ok(record.traits);
    }
    // The backend has made this type by itself.
    let ([mut i, mut a, mut c, mut d], mut combiner) = ([0; 4], MPI_COMBINER_NAMED);
    BACKEND.type_get_envelope_c(datatype, &mut i, &mut a, &mut c, &mut d, &mut combiner)?;
    if is_basic(combiner) {
        return bounds::basic_traits(datatype, combiner == MPI_COMBINER_F90_COMPLEX);
    }
    let (mut integers, mut addresses) = (vec![0; i as usize], vec![0; a as usize]);
    let (mut counts, mut members) = (vec![0; c as usize], vec![MPI_DATATYPE_NULL; d as usize]);
    // SAFETY: the arrays have the sizes that the envelope gives.
    unsafe {
        let (integers, addresses) = (integers.as_mut_ptr(), addresses.as_mut_ptr());
        let (counts, members) = (counts.as_mut_ptr(), members.as_mut_ptr());
        BACKEND.type_get_contents_c(datatype, i, a, c, d, integers, addresses, counts, members)?;
    }
    let is_marked =
        [MPI_COMBINER_RESIZED, MPI_COMBINER_SUBARRAY, MPI_COMBINER_DARRAY].contains(&combiner);
    let mut traits = Traits { alignment: 1, is_marked };
    for mut member in members {
        let inherited = traits_of(member)?;
        traits.alignment = traits.alignment.max(inherited.alignment);
        traits.is_marked |= inherited.is_marked;
        BACKEND.type_get_envelope_c(member, &mut i, &mut a, &mut c, &mut d, &mut combiner)?;
        if !is_basic(combiner) {
            BACKEND.type_free(&mut member)?;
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
