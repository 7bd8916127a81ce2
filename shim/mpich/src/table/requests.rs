//! The handles of requests and messages, which are places in a hash table of their canonical ones.
//!
//! They are not counted, so that making and completing one writes nothing that threads share. An entry stays for
//! good, since the addresses in the backend's pools come round again.

use super::state::{FIRST_REQUESTS, REQUEST_BITS, requests};
use crate::table::{exhausted, null};
use anympi_hub::abi::HandleKind::Request;
use std::sync::atomic::Ordering::Relaxed;

const CHUNK: usize = 1 << REQUEST_BITS;

/// How many places of a chunk are tried before the next chunk.
const PROBES: usize = 16;
/// Handles that are numbers fill runs of places, which a probe must leave.
const STRIDE: usize = 40503;

/// Addresses that are 512 bytes apart become neighbours, so that a large pool of requests neither
/// collides nor misses the processor's cache. The second term tells apart handles that are numbers. It has
/// two bits, since the compiler turns a factor with fewer into more instructions than a multiplication.
#[inline(always)]
fn hash(canonical: usize) -> usize {
    (canonical as u32).wrapping_mul((1 << 3) + (33 << 26)) as usize >> (32 - REQUEST_BITS)
}

/// The first place is the null request's, so that an array with some of those needs no more work. The one
/// past the chunk's end stands for all that is not in it.
pub fn link_null(backends: usize) {
    FIRST_REQUESTS[0].store(backends, Relaxed);
    FIRST_REQUESTS[CHUNK].store(usize::MAX, Relaxed);
}

/// An emulated request is negative. Open MPI looks into a request before it checks for a null pointer.
#[inline(always)]
pub fn on_backend(word: u32) -> Option<usize> {
    let place =
        FIRST_REQUESTS[..CHUNK].get((word as usize).wrapping_sub(null(Request) as usize))?;
    Some(place.load(Relaxed)).filter(|&it| it as isize > 0)
}

/// The same without a branch, for arrays. A negative number stands for `None`.
#[inline(always)]
pub fn guess(word: u32) -> isize {
    FIRST_REQUESTS[word.wrapping_sub(null(Request)).min(CHUNK as u32) as usize].load(Relaxed)
        as isize
}

/// The canonical handle, for any but the null request.
#[inline(always)]
pub fn get(word: u32) -> Option<usize> {
    #[cold]
    #[inline(never)]
    fn in_any_chunk(index: usize) -> usize {
        requests(index / CHUNK, false).map_or(0, |chunk| chunk[index % CHUNK].load(Relaxed))
    }
    let canonical = match word.wrapping_sub(null(Request)) as usize {
        index @ 1..CHUNK => FIRST_REQUESTS[index].load(Relaxed),
        index @ CHUNK..crate::table::MOST => in_any_chunk(index),
        _ => 0,
    };
    (canonical != 0).then_some(canonical)
}

#[inline(always)]
pub fn intern(canonical: usize) -> u32 {
    let index = hash(canonical);
    match FIRST_REQUESTS[index].load(Relaxed) == canonical {
        true => null(Request) + index as u32,
        false => probe(canonical),
    }
}

#[cold]
#[inline(never)]
fn probe(canonical: usize) -> u32 {
    for number in 0.. {
        let chunk = requests(number, true).unwrap_or_else(|| exhausted());
        for index in
            (0..PROBES).map(|step| (hash(canonical) + step * STRIDE) % CHUNK).filter(|&it| it != 0)
        {
            let take = |owner| (owner == 0).then_some(canonical);
            if chunk[index]
                .fetch_update(Relaxed, Relaxed, take)
                .err()
                .is_none_or(|it| it == canonical)
            {
                return null(Request) + (number * CHUNK + index) as u32;
            }
        }
    }
    unreachable!()
}
