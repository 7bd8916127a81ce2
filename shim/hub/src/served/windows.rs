//! One-sided communication.

use crate::argument::output;
use crate::prelude::*;
use anympi_backends::Vendor;

/// Since MPI 4.1 any window may be asked, and may answer that it shares nothing.
fn shares_nothing(window: Win) -> Result<bool> {
    if has(Function::GetHwResourceInfo) && library().vendor != Vendor::Intel {
        return Ok(false);
    }
    let mut flavor = null_mut();
    // SAFETY: every window has this attribute, which points to an `int`.
    let flavor = unsafe {
        BACKEND.win_get_attr(window, MPI_WIN_CREATE_FLAVOR, &mut flavor, &mut 0)?;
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
        let group =
            crate::fill::hidden::Members(output(|group| BACKEND.win_get_group(window, group))?);
        if rank != MPI_PROC_NULL {
            crate::argument::require_member(group.0, rank)?;
        }
        (*size, *base) = (0, null_mut());
        1
    } else {
        output(|unit| BACKEND.win_shared_query_c(window, rank, size, unit, base))?
    };
    crate::large::narrow(wide, "disp_unit").map(|narrow| *unit = narrow)
}
