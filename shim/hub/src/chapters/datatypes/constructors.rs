//! The datatype constructors. Each only writes down its recipe, unless the datatype is an ordinary one.

use crate::objects::datatypes::{Recipe, Temporary, bounds, composite, ordinary, records};
use crate::prelude::*;

fn construct(front: &Front, recipe: Recipe, new: &mut Datatype) -> Result {
    let has_markers = recipe.combiner == MPI_COMBINER_STRUCT
        && recipe.members.iter().any(|member| [MPI_LB, MPI_UB].contains(member));
    let rule = bounds::rule_for(front);
    let agrees = bounds::backend_follows(rule)?;
    let (made, is_trusted) = match (!has_markers).then(|| recipe.make()).flatten() {
        Some(made) => (Temporary(made?), agrees),
        None => (composite::make(&recipe)?, false),
    };
    if is_trusted && has(Function::TypeContiguousC) {
        *new = made.keep();
        return Ok(());
    }
    let wanted = bounds::of(&recipe, rule)?;
    *new = if is_trusted { made } else { made.spanning((wanted.lower, wanted.extent))? }.keep();
    records::insert(*new, recipe, wanted.traits);
    Ok(())
}

/// A large-count constructor must be decoded as such.
fn small<C: Number>(number: C) -> Option<c_int> {
    (!C::IS_LARGE).then_some(number.wide() as c_int)
}

/// The start of an array of a constructor that `small` has let pass.
fn start<From, To>(numbers: &[From]) -> *const To {
    numbers.as_ptr().cast()
}

pub fn type_dup(front: &Front, old: Datatype, new: &mut Datatype) -> Result {
    construct(front, Recipe::new::<c_int>(MPI_COMBINER_DUP, &[old]), new)
}

pub fn type_contiguous<C: Number>(
    front: &Front,
    count: C,
    old: Datatype,
    new: &mut Datatype,
) -> Result {
    if let Some(count @ 2..) = small(count)
        && ordinary::is_member(old)
    {
        return MPI.type_contiguous(count, old, new);
    }
    construct(front, Recipe::new::<C>(MPI_COMBINER_CONTIGUOUS, &[old]).with(&[count]), new)
}

pub fn type_vector<C: Number>(
    front: &Front,
    count: C,
    length: C,
    stride: C,
    old: Datatype,
    new: &mut Datatype,
) -> Result {
    if let [Some(count @ 2..), Some(length @ 1..), Some(stride @ 1..)] =
        [count, length, stride].map(small)
        && ordinary::is_member(old)
    {
        return MPI.type_vector(count, length, stride, old, new);
    }
    construct(
        front,
        Recipe::new::<C>(MPI_COMBINER_VECTOR, &[old]).with(&[count, length, stride]),
        new,
    )
}

pub fn type_create_hvector<C: Number>(
    front: &Front,
    count: C,
    length: C,
    stride: impl Number,
    old: Datatype,
    new: &mut Datatype,
) -> Result {
    let recipe = Recipe::new::<C>(MPI_COMBINER_HVECTOR, &[old]);
    construct(front, recipe.with(&[count, length]).with(&[stride]), new)
}

pub fn type_indexed<C: Number>(
    front: &Front,
    count: C,
    lengths: &[C],
    places: &[C],
    old: Datatype,
    new: &mut Datatype,
) -> Result {
    if let Some(count @ 2..) = small(count)
        && ordinary::are_positive(lengths)
        && ordinary::is_member(old)
    {
        // SAFETY: both arrays have `count` elements.
        return unsafe { MPI.type_indexed(count, start(lengths), start(places), old, new) };
    }
    let recipe = Recipe::new::<C>(MPI_COMBINER_INDEXED, &[old]);
    construct(front, recipe.with(&[count]).with(lengths).with(places), new)
}

pub fn type_create_hindexed<C: Number>(
    front: &Front,
    count: C,
    lengths: &[C],
    places: &[impl Number],
    old: Datatype,
    new: &mut Datatype,
) -> Result {
    let recipe = Recipe::new::<C>(MPI_COMBINER_HINDEXED, &[old]);
    construct(front, recipe.with(&[count]).with(lengths).with(places), new)
}

pub fn type_create_indexed_block<C: Number>(
    front: &Front,
    count: C,
    length: C,
    places: &[C],
    old: Datatype,
    new: &mut Datatype,
) -> Result {
    if let [Some(count @ 2..), Some(length @ 1..)] = [count, length].map(small)
        && ordinary::is_member(old)
    {
        // SAFETY: the array has `count` elements.
        return unsafe { MPI.type_create_indexed_block(count, length, start(places), old, new) };
    }
    let recipe = Recipe::new::<C>(MPI_COMBINER_INDEXED_BLOCK, &[old]);
    construct(front, recipe.with(&[count, length]).with(places), new)
}

pub fn type_create_hindexed_block<C: Number>(
    front: &Front,
    count: C,
    length: C,
    places: &[impl Number],
    old: Datatype,
    new: &mut Datatype,
) -> Result {
    let recipe = Recipe::new::<C>(MPI_COMBINER_HINDEXED_BLOCK, &[old]);
    construct(front, recipe.with(&[count, length]).with(places), new)
}

pub fn type_create_struct<C: Number>(
    front: &Front,
    count: C,
    lengths: &[C],
    places: &[impl Number],
    members: &[Datatype],
    new: &mut Datatype,
) -> Result {
    if let Some(count @ 2..) = small(count)
        && ordinary::is_struct(lengths, places, members)
    {
        // SAFETY: the arrays have `count` elements, and addresses have one width.
        return unsafe {
            MPI.type_create_struct(count, start(lengths), start(places), start(members), new)
        };
    }
    let recipe = Recipe::new::<C>(MPI_COMBINER_STRUCT, members);
    construct(front, recipe.with(&[count]).with(lengths).with(places), new)
}

/// With no dimensions, MPICH would read past the end of the arrays, here and in a darray.
pub fn type_create_subarray<C: Number>(
    front: &Front,
    dimensions: c_int,
    sizes: &[C],
    subsizes: &[C],
    starts: &[C],
    order: Order,
    old: Datatype,
    new: &mut Datatype,
) -> Result {
    require(dimensions > 0, MPI_ERR_ARG, "ndims is not positive")?;
    if !C::IS_LARGE && ordinary::are_positive(subsizes) && ordinary::is_member(old) {
        // SAFETY: the arrays have an element for each dimension.
        return unsafe {
            MPI.type_create_subarray(
                dimensions,
                start(sizes),
                start(subsizes),
                start(starts),
                order,
                old,
                new,
            )
        };
    }
    let recipe =
        Recipe::new::<C>(MPI_COMBINER_SUBARRAY, &[old]).with_integers([dimensions, order.0]);
    construct(front, recipe.with(sizes).with(subsizes).with(starts), new)
}

pub fn type_create_darray<C: Number>(
    front: &Front,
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
    construct(front, recipe, new)
}

pub fn type_create_resized<C: Number>(
    front: &Front,
    old: Datatype,
    lower: C,
    extent: C,
    new: &mut Datatype,
) -> Result {
    if !C::IS_LARGE && ordinary::is_member(old) {
        return MPI.type_create_resized(old, lower.wide() as Aint, extent.wide() as Aint, new);
    }
    construct(front, Recipe::new::<C>(MPI_COMBINER_RESIZED, &[old]).with(&[lower, extent]), new)
}
