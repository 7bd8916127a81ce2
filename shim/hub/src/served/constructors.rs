//! The datatype constructors. Each only writes down its recipe.

use crate::argument::require;
use crate::datatypes::Recipe;
use crate::datatypes::records::construct;
use crate::prelude::*;

pub fn type_dup(old: Datatype, new: &mut Datatype) -> Result {
    construct(Recipe::new::<c_int>(MPI_COMBINER_DUP, &[old]), new)
}

pub fn type_contiguous<C: Number>(count: C, old: Datatype, new: &mut Datatype) -> Result {
    construct(Recipe::new::<C>(MPI_COMBINER_CONTIGUOUS, &[old]).with(&[count]), new)
}

pub fn type_vector<C: Number>(
    count: C,
    length: C,
    stride: C,
    old: Datatype,
    new: &mut Datatype,
) -> Result {
    construct(Recipe::new::<C>(MPI_COMBINER_VECTOR, &[old]).with(&[count, length, stride]), new)
}

pub fn type_create_hvector<C: Number>(
    count: C,
    length: C,
    stride: impl Number,
    old: Datatype,
    new: &mut Datatype,
) -> Result {
    let recipe = Recipe::new::<C>(MPI_COMBINER_HVECTOR, &[old]);
    construct(recipe.with(&[count, length]).with(&[stride]), new)
}

pub fn type_indexed<C: Number>(
    count: C,
    lengths: &[C],
    places: &[C],
    old: Datatype,
    new: &mut Datatype,
) -> Result {
    let recipe = Recipe::new::<C>(MPI_COMBINER_INDEXED, &[old]);
    construct(recipe.with(&[count]).with(lengths).with(places), new)
}

pub fn type_create_hindexed<C: Number>(
    count: C,
    lengths: &[C],
    places: &[impl Number],
    old: Datatype,
    new: &mut Datatype,
) -> Result {
    let recipe = Recipe::new::<C>(MPI_COMBINER_HINDEXED, &[old]);
    construct(recipe.with(&[count]).with(lengths).with(places), new)
}

pub fn type_create_indexed_block<C: Number>(
    count: C,
    length: C,
    places: &[C],
    old: Datatype,
    new: &mut Datatype,
) -> Result {
    let recipe = Recipe::new::<C>(MPI_COMBINER_INDEXED_BLOCK, &[old]);
    construct(recipe.with(&[count, length]).with(places), new)
}

pub fn type_create_hindexed_block<C: Number>(
    count: C,
    length: C,
    places: &[impl Number],
    old: Datatype,
    new: &mut Datatype,
) -> Result {
    let recipe = Recipe::new::<C>(MPI_COMBINER_HINDEXED_BLOCK, &[old]);
    construct(recipe.with(&[count, length]).with(places), new)
}

pub fn type_create_struct<C: Number>(
    count: C,
    lengths: &[C],
    places: &[impl Number],
    members: &[Datatype],
    new: &mut Datatype,
) -> Result {
    let recipe = Recipe::new::<C>(MPI_COMBINER_STRUCT, members);
    construct(recipe.with(&[count]).with(lengths).with(places), new)
}

/// With no dimensions, MPICH would read past the end of the arrays, here and in a darray.
pub fn type_create_subarray<C: Number>(
    dimensions: c_int,
    sizes: &[C],
    subsizes: &[C],
    starts: &[C],
    order: Order,
    old: Datatype,
    new: &mut Datatype,
) -> Result {
    require(dimensions > 0, MPI_ERR_ARG, "ndims is not positive")?;
    let recipe =
        Recipe::new::<C>(MPI_COMBINER_SUBARRAY, &[old]).with_integers([dimensions, order.0]);
    construct(recipe.with(sizes).with(subsizes).with(starts), new)
}

pub fn type_create_darray<C: Number>(
    size: c_int,
    rank: c_int,
    dimensions: c_int,
    sizes: &[C],
    distributions: &[Distribution],
    arguments: &[DistributionArgument],
    grid: &[c_int],
    order: Order,
    old: Datatype,
    new: &mut Datatype,
) -> Result {
    require(dimensions > 0, MPI_ERR_ARG, "ndims is not positive")?;
    let recipe = Recipe::new::<C>(MPI_COMBINER_DARRAY, &[old])
        .with(sizes)
        .with_integers([size, rank, dimensions])
        .with_integers(distributions.iter().map(|distribution| distribution.0))
        .with_integers(arguments.iter().map(|argument| argument.0))
        .with_integers(grid.iter().copied())
        .with_integers([order.0]);
    construct(recipe, new)
}

pub fn type_create_resized<C: Number>(
    old: Datatype,
    lower: C,
    extent: C,
    new: &mut Datatype,
) -> Result {
    construct(Recipe::new::<C>(MPI_COMBINER_RESIZED, &[old]).with(&[lower, extent]), new)
}
