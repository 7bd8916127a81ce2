//! Single values that need less than their kind's whole conversion.

use crate::dispatch::{Codec, Encoded, difference};
use crate::prelude::*;

/// `MPI_PROC_NULL` is the only special value here, so an exchange of the two leaves all others invalid.
#[inline(always)]
pub fn destination<O: Codec, I: Codec>(rank: Encoded<O, Rank>) -> Encoded<I, Rank> {
    match rank.0 {
        _ if !I::IS_DIRECT => rank.convert(),
        0.. => Encoded::new(rank.0),
        _ => {
            cold_path();
            Encoded::new(rank.0 ^ const { difference::<O, I>(Rank::KIND, MPI_PROC_NULL.0) })
        }
    }
}
