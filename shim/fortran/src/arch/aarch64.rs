//! aarch64.

use super::Rare;

/// There are registers enough, and they are saved in pairs.
#[inline(always)]
pub unsafe fn rarely(function: Rare, argument: usize) -> usize {
    anympi_abi::cold_path();
    function(argument)
}
