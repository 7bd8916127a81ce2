//! Marks a branch as rare.

#[rustversion::since(1.95)]
#[allow(clippy::incompatible_msrv)]
#[inline(always)]
pub fn cold_path() {
    std::hint::cold_path();
}

#[rustversion::before(1.95)]
#[cold]
#[inline]
pub fn cold_path() {}
