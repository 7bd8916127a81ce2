//! One-sided communication.

use crate::objects::groups::{Members, require_member};
use crate::prelude::*;

pub use super::gpus::memory_kinds::win_get_info;

/// Since MPI 4.1 any window may be asked, and may answer that it shares nothing.
fn shares_nothing(window: Win) -> Result<bool> {
    if !has_quirk(Quirk::RefusesQueryOfUnsharedWindow) {
        return Ok(false);
    }
    let mut flavor = null_mut();
    // SAFETY: every window has this attribute, which points to an `int`.
    let flavor = unsafe {
        MPI.win_get_attr(window, MPI_WIN_CREATE_FLAVOR, &mut flavor, &mut 0)?;
        backend().constant_in(*flavor.cast::<c_int>())
    };
    Ok(matches!(flavor, MPI_WIN_FLAVOR_CREATE | MPI_WIN_FLAVOR_ALLOCATE))
}

pub fn win_shared_query<Unit: Number>(
    window: Win,
    rank: Rank,
    size: &mut Aint,
    unit: &mut Unit,
    base: &mut *mut c_void,
) -> Result {
    let wide = if shares_nothing(window)? {
        let group = Members(output(|group| MPI.win_get_group(window, group))?);
        if rank != MPI_PROC_NULL {
            require_member(group.0, rank)?;
        }
        (*size, *base) = (0, null_mut());
        1
    } else {
        output(|unit| MPI.win_shared_query_c(window, rank, size, unit, base))?
    };
    arguments::narrow(wide, "disp_unit").map(|narrow| *unit = narrow)
}
