//! The two rules by which vendors give a new datatype its bounds.

use super::recipe::{Block, Recipe};
use super::records::{self, Traits};
use super::{Temporary, span_of};
use crate::dispatch::ExtentRule;
use crate::prelude::*;
use anympi_backends::settings;
use std::sync::OnceLock;

static CHOSEN: OnceLock<ExtentRule> = OnceLock::new();

pub fn read_setting() -> std::result::Result<(), anympi_backends::Error> {
    let (variable, expected) = ("ANYMPI_EXTENTS", "padded or markers");
    let rule = match settings::words(variable).join(" ").as_str() {
        "" => return Ok(()),
        "padded" => ExtentRule::Padded,
        "markers" => ExtentRule::Markers,
        other => {
            return Err(anympi_backends::Error::Setting {
                variable,
                value: other.into(),
                expected,
            });
        }
    };
    CHOSEN.get_or_init(|| rule);
    Ok(())
}

pub fn rule_for(front: &Front) -> ExtentRule {
    *CHOSEN.get().unwrap_or(&front.extents)
}

/// The bounds of the blocks so far.
struct Bounds {
    rule: ExtentRule,
    range: Option<(Count, Count)>,
    traits: Traits,
}

impl Bounds {
    /// Adds `count` members, `stride` bytes apart.
    fn add(&mut self, place: Count, count: Count, stride: Count, member: &Member) {
        if count == 0 {
            return;
        }
        let reach = (count - 1).wrapping_mul(stride);
        let start = place.wrapping_add(member.lower);
        let lower = start.wrapping_add(reach.min(0));
        let upper = start.wrapping_add(member.extent).wrapping_add(reach.max(0));
        let marks = (self.traits.is_marked, member.traits.is_marked);
        self.range = Some(match self.range {
            Some(old) if self.rule == ExtentRule::Markers && marks == (true, false) => old,
            Some(_) if self.rule == ExtentRule::Markers && marks == (false, true) => (lower, upper),
            Some(old) => (old.0.min(lower), old.1.max(upper)),
            None => (lower, upper),
        });
        self.traits.is_marked |= member.traits.is_marked;
        self.traits.alignment = self.traits.alignment.max(member.traits.alignment);
        if self.rule == ExtentRule::Markers && !self.traits.is_marked {
            self.pad();
        }
    }

    fn pad(&mut self) {
        if let Some((lower, upper)) = &mut self.range {
            let excess = upper.wrapping_sub(*lower) % self.traits.alignment;
            *upper =
                upper.wrapping_add(if excess == 0 { 0 } else { self.traits.alignment - excess });
        }
    }

    fn finish(&self) -> Member {
        let (lower, upper) = self.range.unwrap_or_default();
        Member { lower, extent: upper.wrapping_sub(lower), traits: self.traits }
    }
}

#[derive(Clone, Copy)]
pub struct Member {
    pub lower: Count,
    pub extent: Count,
    pub traits: Traits,
}

impl Member {
    fn of(datatype: Datatype) -> Result<Self> {
        let (lower, extent) = span_of(datatype)?;
        Ok(Self { lower, extent, traits: records::traits_of(datatype)? })
    }
}

/// The bounds that a rule gives to a valid recipe.
pub fn of(recipe: &Recipe, rule: ExtentRule) -> Result<Member> {
    let empty = || Bounds { rule, range: None, traits: Traits { alignment: 1, is_marked: false } };
    let (numbers, mut bounds) = (&recipe.numbers, empty());
    let first = || Member::of(recipe.members[0]);
    let marked = |member: Member, lower, extent| Member {
        lower,
        extent,
        traits: Traits { is_marked: true, ..member.traits },
    };
    match recipe.combiner {
        MPI_COMBINER_DUP => return first(),
        MPI_COMBINER_RESIZED => return Ok(marked(first()?, numbers[0], numbers[1])),
        MPI_COMBINER_SUBARRAY | MPI_COMBINER_DARRAY => {
            let lists = if recipe.combiner == MPI_COMBINER_SUBARRAY { 3 } else { 1 };
            let (sizes, member) = (&numbers[..numbers.len() / lists], first()?);
            return Ok(marked(
                member,
                0,
                sizes.iter().fold(member.extent, |a, b| a.wrapping_mul(*b)),
            ));
        }
        MPI_COMBINER_CONTIGUOUS => {
            let member = first()?;
            bounds.add(0, numbers[0], member.extent, &member);
        }
        MPI_COMBINER_VECTOR | MPI_COMBINER_HVECTOR => {
            let (member, mut block) = (first()?, empty());
            block.add(0, numbers[1], member.extent, &member);
            let stride =
                numbers[2].wrapping_mul(if recipe.counts_bytes() { 1 } else { member.extent });
            bounds.add(0, if numbers[1] == 0 { 0 } else { numbers[0] }, stride, &block.finish());
        }
        _ => return of_listed_blocks(recipe, bounds),
    }
    Ok(bounds.finish())
}

fn of_listed_blocks(recipe: &Recipe, mut bounds: Bounds) -> Result<Member> {
    let (mut latest, mut lower, mut upper) = (None::<(Datatype, Member)>, None, None);
    for Block { length, place, member: datatype } in recipe.listed_blocks() {
        let member = match (datatype, latest) {
            _ if length == 0 => continue,
            (MPI_LB, _) => {
                lower = Some(place.min(lower.unwrap_or(place)));
                continue;
            }
            (MPI_UB, _) => {
                upper = upper.max(Some(place));
                continue;
            }
            (_, Some((known, member))) if known == datatype => member,
            _ => latest.insert((datatype, Member::of(datatype)?)).1,
        };
        let place = place.wrapping_mul(if recipe.counts_bytes() { 1 } else { member.extent });
        bounds.add(place, length, member.extent, &member);
    }
    if lower.is_some() || upper.is_some() {
        let data = bounds.range.unwrap_or_default();
        bounds.range = Some((lower.unwrap_or(data.0), upper.unwrap_or(data.1)));
        bounds.traits.is_marked = true;
    } else if recipe.combiner == MPI_COMBINER_STRUCT
        && bounds.rule == ExtentRule::Padded
        && is_mixed(recipe)
    {
        bounds.pad();
    }
    Ok(bounds.finish())
}

/// MPICH does not pad a struct whose members are all the same, and sees through plain copies.
fn is_mixed(recipe: &Recipe) -> bool {
    fn original(datatype: Datatype) -> Datatype {
        let Some(record) = records::of(datatype) else { return datatype };
        match (record.recipe.combiner, &record.recipe.numbers[..]) {
            (MPI_COMBINER_DUP, _)
            | (MPI_COMBINER_CONTIGUOUS, [1])
            | (MPI_COMBINER_VECTOR | MPI_COMBINER_HVECTOR, [1, 1, _]) => {
                original(record.recipe.members[0])
            }
            _ => datatype,
        }
    }
    recipe
        .members
        .windows(2)
        .any(|pair| pair[0] != pair[1] && original(pair[0]) != original(pair[1]))
}

/// Whether the backend gives the bounds of a rule by itself. Releases of one vendor differ,
/// so it is asked about the types on which the rules disagree.
pub fn backend_follows(rule: ExtentRule) -> Result<bool> {
    static EXTENTS: OnceLock<[Count; 3]> = OnceLock::new();
    let expected = if rule == ExtentRule::Padded { [16, 17, 9] } else { [9, 24, 12] };
    if let Some(&known) = EXTENTS.get() {
        return Ok(known == expected);
    }
    let double = Temporary::run(1, MPI_DOUBLE)?.spanning((0, 9))?;
    let structure = Temporary::joined(&[(0, double.0), (9, MPI_CHAR)])?;
    let vector = Recipe::new::<c_int>(MPI_COMBINER_HVECTOR, &[MPI_DOUBLE]).with(&[2, 1, 9]);
    let vector = Temporary(vector.make().expect("these numbers fit")?);
    let askew = Temporary::joined(&[(0, MPI_INT), (5, MPI_INT)])?;
    let found = [span_of(structure.0)?.1, span_of(vector.0)?.1, span_of(askew.0)?.1];
    Ok(*EXTENTS.get_or_init(|| found) == expected)
}
