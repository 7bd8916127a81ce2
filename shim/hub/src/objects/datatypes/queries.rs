//! What the backend says of a datatype.

use crate::prelude::*;

/// The lower bound and the extent.
pub fn span_of(datatype: Datatype) -> Result<(Count, Count)> {
    let (mut lower, mut extent) = (0, 0);
    MPI.type_get_extent_x(datatype, &mut lower, &mut extent).map(|()| (lower, extent))
}

pub fn extent_of(datatype: Datatype) -> Result<Count> {
    Ok(span_of(datatype)?.1)
}

pub fn size_of_type(datatype: Datatype) -> Result<Count> {
    output(|size| MPI.type_size_x(datatype, size))
}

/// The name of a predefined datatype.
pub fn name_of(datatype: Datatype) -> &'static str {
    STANDARD.handle(datatype.0).map_or("", |named| named.name)
}
